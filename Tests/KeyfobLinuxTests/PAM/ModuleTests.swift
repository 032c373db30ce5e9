import Foundation
import TestSupport
import Testing

/// What the module hands over and what it leaves alone, seen from a script in `keyfob`'s place.
@Suite(.needsPAM, .serialized)
struct ModuleTests {
  private var stack: LoginStack

  init() throws {
    stack = try LoginStack()
    try stack.folder.write([], to: "home/keychain.db")
    try useScript("{ echo \"$*\"; cat; cat <&3; } >>\"$KEYFOB_HOME/calls\"")
  }

  private mutating func useScript(_ text: String) throws {
    stack.keyfob = stack.folder["keyfob"]
    try Subprocess.run(["install", stack.folder.write("#!/bin/sh\n\(text)\n".utf8, to: "draft"), stack.keyfob])
  }

  private var calls: String { String(decoding: (try? stack.folder.read("home/calls")) ?? Data(), as: UTF8.self) }

  private func unlock(with password: String) -> String { "unlock --quiet --passcode-file /dev/stdin\n\(password)\n" }

  @Test func aPasswordIsSubmittedOnceAndOnlyWhenTheLoginIsComplete() throws {
    try stack.run("authenticate", "setcred(PAM_ESTABLISH_CRED)", typing: "right")
    #expect(calls.isEmpty)
    #expect(try stack.run("authenticate", "open_session", "setcred(PAM_REINITIALIZE_CRED)", typing: "right").code == 0)
    #expect(calls == unlock(with: "right"))
  }

  @Test mutating func aMisplacedLineNeitherSubmitsAWrongPasswordNorGrantsALogin() throws {
    stack.edit = { $0.replacing("requisite ", with: "required ") }
    #expect(try stack.logIn(typing: "wrong").code != 0)
    stack.edit = { _ in "auth optional pam_unix.so\nauth sufficient pam_keyfob.so\nauth required pam_deny.so\n" }
    #expect(try stack.logIn(typing: "wrong").code != 0)
    #expect(calls.isEmpty)
  }

  @Test func aUserWithNoKeychainIsLeftAlone() throws {
    unlink(stack.folder["home/keychain.db"])
    #expect(try stack.logIn(typing: "right").code == 0)
    #expect(try stack.changePassword(from: "right", to: "new").code == 0)
    #expect(calls.isEmpty)
  }

  @Test mutating func aResetOrARefusedChangeIsNotFollowed() throws {
    #expect(try stack.changePassword(from: nil, to: "new").code == 0)
    stack.edit = { $0.replacing(/(password .*)pam_unix.so/) { "password optional pam_unix.so\n\($0.1)pam_deny.so" } }
    #expect(try stack.changePassword(from: "right", to: "new").code != 0)
    #expect(calls.isEmpty)
  }

  @Test func aPasswordThatExpiresAtLoginUnlocksAsItsReplacement() throws {
    let items = ["PAM_OLDAUTHTOK": "right", "PAM_AUTHTOK": "new"]
    #expect(try stack.run("authenticate", "chauthtok", "open_session", typing: "right", items: items).code == 0)
    let change = "passcode change --quiet --passcode-file /dev/stdin --new-passcode-file /dev/fd/3\nright\nnew\n"
    #expect(calls == change + unlock(with: "new"))
  }

  @Test mutating func nothingOfTheHostsIsInherited() throws {
    try useScript("env >\"$KEYFOB_HOME/calls\"")
    try stack.changePassword(from: "first-secret", to: "second-secret")
    #expect(calls.contains("KEYFOB_HOME=") && !calls.contains("-secret") && !calls.contains("LD_PRELOAD"))
  }

  @Test(arguments: ["exit 1", "kill -KILL $$", nil])
  mutating func aBrokenKeyfobDoesNotFailALogin(script: String?) throws {
    if let script { try useScript(script) } else { stack.keyfob = "/absent" }
    #expect(try stack.logIn(typing: "right").code == 0)
    #expect(try stack.changePassword(from: "right", to: String(repeating: "x", count: 100_000)).code == 0)
  }

  @Test mutating func aKeyfobThatHangsDoesNotBlockALogin() throws {
    try useScript("printf $$ >\"$KEYFOB_HOME/calls\"; exec sleep 120")
    #expect(try stack.logIn(typing: "right").code == 0)
    #expect(kill(try #require(pid_t(calls)), SIGKILL) == 0)
  }

  @Test func aHostWithThreadsSeesNoSignalAndNoChild() throws {
    let source = """
      #include <pthread.h>
      #include <security/pam_appl.h>
      #include <security/pam_misc.h>
      #include <signal.h>
      #include <sys/wait.h>
      #include <unistd.h>
      static void disturbed(int number) { _exit(number); }
      static void *idle(void *unused) { for (;;) pause(); }
      int main(int count, char **words) {
        pam_handle_t *pam;
        pthread_t thread;
        struct pam_conv conversation = {misc_conv};
        if (pam_start(words[1], words[2], &conversation, &pam) || pam_authenticate(pam, 0)) return 1;
        signal(SIGCHLD, disturbed), signal(SIGPIPE, disturbed), pthread_create(&thread, 0, idle, 0);
        if (pam_setcred(pam, PAM_REFRESH_CRED) || waitpid(-1, 0, WNOHANG | __WALL) != -1) return 2;
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, 0, &blocked);
        if (sigismember(&blocked, SIGCHLD) || signal(SIGCHLD, SIG_DFL) != disturbed) return 3;
        return signal(SIGPIPE, SIG_DFL) != disturbed || pam_end(pam, 0);
      }
      """
    let host = stack.folder["host"]
    let build = try Subprocess.run(["cc", "-x", "c", "-o", host, "-", "-lpam", "-lpam_misc"], input: source.utf8)
    try #require(build.code == 0, "\(build.errors)")
    #expect(try stack.run(typing: "right", host: host).code == 0)
    #expect(calls == unlock(with: "right"))
  }
}

import Foundation

/// Runs `body` while the keyfobd beside this program serves the selected keychain, with no bus and no TPM.
func withDaemon<Result>(in scratch: String, _ body: () -> Result) -> Result {
  guard let home = getenv("KEYFOB_HOME").map({ String(cString: $0) }) else { fail("no keychain is selected") }
  let (daemon, log) = (Process(), Pipe())
  daemon.executableURL = program(named: "keyfobd")
  daemon.environment = [
    "KEYFOB_HOME": home, "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=\(scratch)/no-bus",
    "KEYFOB_TCTI": "swtpm:path=\(scratch)/no-tpm",
  ]
  daemon.standardError = log
  do { try daemon.run() } catch { fail("keyfobd could not be run; build it beside this program") }

  let greeting = String(decoding: log.fileHandleForReading.availableData, as: UTF8.self)
  guard greeting.hasPrefix("keyfobd: serving") else { fail("keyfobd did not start: \(greeting)") }
  let result = body()
  // Calls fall back to this process without a word, and would then be timed as the daemon's.
  guard daemon.isRunning else { fail("keyfobd ended during the measurement") }
  kill(daemon.processIdentifier, SIGTERM)
  daemon.waitUntilExit()
  return result
}

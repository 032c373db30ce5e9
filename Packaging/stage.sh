# shellcheck shell=bash disable=SC2154
# Lays out an installation, for scripts/install and scripts/package. Source it after scripts/common.sh.

helpers=(git-credential-keyfob docker-credential-keyfob)

# Sets `programs` to a folder with keyfob and keyfobd: KEYFOB_PROGRAMS, taken from the folder $1, or else a new build.
find_programs() {
  local name
  require_packages "${library_packages[@]}" "${daemon_packages[@]}" binutils gcc libpam0g-dev
  if [[ -n ${KEYFOB_PROGRAMS:-} ]]; then
    programs=$(cd "$1" && realpath --canonicalize-missing -- "$KEYFOB_PROGRAMS")
  else
    require_swift
    say "Building keyfob and keyfobd for release, with Swift's runtime inside..."
    # libsodium's soname differs between systems, so it goes inside too. The linker finds only its archive here.
    mkdir -p .build/static/archives
    ln -sf "$(cc -print-file-name=libsodium.a)" .build/static/archives/
    # Loading libstdc++ would slow the start of every command.
    ln -sf "$(cc -print-file-name=libstdc++.a)" .build/static/archives/
    [[ -e .build/static/archives/libsodium.a ]] || fail "libsodium.a is missing; install libsodium-dev or libsodium-static"
    for name in keyfob keyfobd; do
      # Nothing looks up the programs' own symbols, and exporting them would slow their start.
      swift build --quiet --configuration release --static-swift-stdlib --scratch-path .build/static \
        --disable-local-rpath -debug-info-format none -Xlinker -z -Xlinker relro -Xlinker -z -Xlinker now \
        -Xlinker --no-export-dynamic -Xlinker -L"$PWD/.build/static/archives" --product "$name" >&2
    done
    programs=$PWD/.build/static/release
  fi
  for name in keyfob keyfobd; do
    [[ -f $programs/$name && -x $programs/$name ]] ||
      fail "there is no $name in $programs; build it there, or unset KEYFOB_PROGRAMS"
    # With no home, a program that misreads its arguments fails instead of opening the builder's keychain.
    [[ $(env --ignore-environment KEYFOB_HOME=/dev/null/none "$programs/$name" --version) == "$name "* ]] ||
      fail "$programs/$name does not answer --version; build it again"
  done
}

# Fills the new folder $1 with what belongs under the prefix $2. Nothing in it is in use until `keyfob setup`.
stage() (
  local tree=$1 prefix=$2 name
  local manual=$tree/share/man/man1 docs=$tree/share/doc/keyfob module
  module=$tree/$(pam_module)
  umask 022

  install -D --strip --target-directory "$tree/bin" "$programs"/{keyfob,keyfobd}
  mkdir -p "${module%/*}" "$manual" "$tree/libexec/keyfob"
  local hardening=(-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -s "-Wl,-z,relro,-z,now")
  cc "${hardening[@]}" -fPIC -shared -o "$module" Packaging/pam/*.c -lpam
  cc "${hardening[@]}" -fPIE -pie -o "$tree/libexec/keyfob/keyfob-launcher" Sources/Programs/KeyfobLauncher/launcher.c
  chmod 644 "$module"
  strip --remove-section .comment "$tree"/{bin,libexec/keyfob}/* "$module"

  "$tree/bin/keyfob" man | gzip -9n >"$manual/keyfob.1.gz"
  page_from_help "$tree/bin/keyfobd" | gzip -9n >"$manual/keyfobd.1.gz"
  for name in "${helpers[@]}"; do
    ln -s keyfob "$tree/bin/$name"
    ln -s keyfob.1.gz "$manual/$name.1.gz"
  done

  # Debian's zsh searches one folder under /usr, and another under /usr/local.
  local zsh=site-functions
  [[ $prefix != /usr ]] || zsh=vendor-completions
  "$tree/bin/keyfob" completions bash | put "$tree/share/bash-completion/completions/keyfob"
  "$tree/bin/keyfob" completions zsh | put "$tree/share/zsh/$zsh/_keyfob"
  "$tree/bin/keyfob" completions fish | put "$tree/share/fish/vendor_completions.d/keyfob.fish"

  relocate Packaging/systemd/keyfobd.service keyfobd "$prefix" | put "$tree/lib/systemd/user/keyfobd.service"
  relocate Packaging/dbus/org.freedesktop.secrets.service keyfob "$prefix" |
    put "$docs/examples/org.freedesktop.secrets.service"

  stage_system_service "$tree" "$prefix"

  # `keyfob swift` and `keyfob lint` build these with the user's own compiler.
  find Package.swift Sources -type f ! -name '.*' -print0 | xargs -0 -I {} install -D --mode 644 {} "$tree/share/keyfob/{}"

  extension_files | xargs -I {} install -D --mode 644 Extension/{} "$tree/share/keyfob/Extension/{}"

  install -D --mode 644 --target-directory "$docs" README.md CHANGELOG.md SECURITY.md
  find docs -type f -print0 | xargs -0 -I {} install -D --mode 644 {} "$docs/{}"
  cat LICENSE Packaging/notices | put "$docs/copyright"
)

# The units are not enabled. The user keyfob and its empty folder come with the next boot, or with `keyfob setup`.
stage_system_service() {
  local unit launcher=$2/libexec/keyfob/keyfob-launcher
  [[ $launcher =~ ^[[:alnum:]/._-]+$ ]] || launcher=\"$launcher\"
  unit=$(relocate Packaging/system/keyfob.service keyfobd "$2")
  printf '%s\n' "${unit//"/usr/libexec/keyfob/keyfob-launcher"/"$launcher"}" | put "$1/lib/systemd/system/keyfob.service"
  put "$1/lib/systemd/system/keyfob.socket" <Packaging/system/keyfob.socket
  put "$1/lib/sysusers.d/keyfob.conf" <Packaging/system/sysusers.conf
  put "$1/lib/tmpfiles.d/keyfob.conf" <Packaging/system/tmpfiles.conf
  put "$1/share/polkit-1/rules.d/keyfob.rules" <Packaging/system/keyfob.rules
}

# Prints the files that a browser needs, from the top of Extension/.
extension_files() {
  find Extension -type f \( -name '*.js' -o -name '*.html' -o -name '*.png' -o -name manifest.json \) -printf '%P\n' | sort
}

# The module's path under a prefix.
pam_module() { echo "lib/$(cc -print-multiarch)/security/pam_keyfob.so" | tr -s /; }

# Writes standard input to the file $1.
put() { mkdir -p "${1%/*}" && cat >"$1"; }

# Prints the file $1 with the program $2 moved from /usr to the prefix $3.
relocate() {
  local text path=$3/bin/$2
  text=$(<"$1")
  [[ $path =~ ^[[:alnum:]/._-]+$ ]] || path=\"$path\"
  printf '%s\n' "${text//"/usr/bin/$2"/"$path"}"
}

# Prints a manual page that quotes the help of the program $1.
page_from_help() {
  local name=${1##*/} help
  help=$("$1" --help | sed "s/\\\\/\\\\e/g; s/-/\\\\-/g; s/'/\\\\(aq/g; s/\`/\\\\(ga/g; s/^\./\\\\\&./")
  printf '%s\n' ".TH ${name^^} 1 \"\" \"$("$1" --version)\"" ".SH NAME" "$name \\- ${help%%$'\n'*}" \
    ".SH DESCRIPTION" ".in 0" ".nf" "${help#*$'\n\n'}" ".fi" ".SH SEE ALSO" ".BR keyfob (1)"
}

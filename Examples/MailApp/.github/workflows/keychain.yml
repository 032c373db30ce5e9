name: Keychain
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    container: swift:6.3-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install --yes libssl-dev libsodium-dev libsqlite3-dev
      - run: swift test --package-path Packages/Credentials

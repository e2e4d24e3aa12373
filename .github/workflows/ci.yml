name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      # On every platform this includes tests/render.rs, which draws with DirectX 12, Metal or Vulkan.
      - run: scripts/test
      - run: cargo run --locked --no-default-features --example swing
      - run: cargo doc --locked --no-deps --lib
        env:
          RUSTDOCFLAGS: -D warnings
      - run: scripts/check-install --debug
        if: runner.os == 'Linux'
      - run: scripts/lint-platforms
        if: runner.os == 'Linux'

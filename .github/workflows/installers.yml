name: Installers

on:
  workflow_dispatch:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Qt's libraries, and the programs that read the exports
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libx11-xcb1 libxcb-cursor0 \
            libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0 \
            libxkbcommon-x11-0 libreoffice-calc poppler-utils texlive-latex-base texlive-pictures
      - run: scripts/test --all

  build:
    name: Build for Linux and Windows
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - run: packaging/linux/build
      - run: packaging/windows/build
      - uses: actions/upload-artifact@v7
        with:
          name: linux-and-windows
          path: dist

  linux:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: linux-and-windows
      - name: Install, check and remove the .deb
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb ./neurosim_*.deb
          xvfb-run -s '-screen 0 1366x768x24' neurosim check --screenshot linux.png
          sudo dpkg --purge neurosim
          test ! -e /opt/neurosim
      - name: Check the tarball
        run: |
          tar -xf neurosim-*-linux.tar.xz
          xvfb-run -a -s '-screen 0 1366x768x24' neurosim/neurosim check
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: screenshot-linux
          path: linux.png

  windows:
    needs: build
    runs-on: windows-2022
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        mode: [AllUsers, CurrentUser]
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: linux-and-windows
      - name: Install, check and uninstall
        run: |
          $folder = "C:\Attività di rete\neurosim"
          $setup = (Get-Item neurosim-*-setup.exe).FullName
          $done = Start-Process $setup "/S /${{ matrix.mode }} /D=$folder" -Wait -PassThru
          if ($done.ExitCode) { throw "The installer ended with $($done.ExitCode)." }
          if ("${{ matrix.mode }}" -eq "AllUsers") {
            $writers = (Get-Acl "$folder\neurosim.exe").Access | Where-Object {
              $_.FileSystemRights -band 2 -and $_.IdentityReference -notmatch "Administrators|SYSTEM"
            }
            if ($writers) { throw "The program can be changed by $($writers.IdentityReference)." }
          }
          & "$folder\neurosim.com" check --screenshot windows.png
          if ($LASTEXITCODE) { throw "The check failed." }
          Start-Process "$folder\uninstall-neurosim.exe" /S -Wait
          if (Test-Path $folder) { throw "The uninstaller left files behind." }
      - name: Check the zip
        run: |
          Expand-Archive (Get-Item neurosim-*-windows.zip) portable
          portable\neurosim\neurosim.com check
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: screenshot-windows-${{ matrix.mode }}
          path: windows.png

  macos:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - run: packaging/macos/build
      - name: Check the program in the .dmg
        run: |
          hdiutil attach dist/*.dmg -mountpoint disk
          codesign --verify disk/neurosim.app
          disk/neurosim.app/Contents/MacOS/neurosim check --screenshot macos.png
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: ${{ matrix.runner }}
          path: |
            dist/*.dmg
            macos.png

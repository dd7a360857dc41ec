# `goreleaser release --snapshot --clean` builds every archive into dist/, and publishes nothing.
version: 2
project_name: reins

builds:
  - main: ./cmd/reins
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true] # Go takes the version from the tag
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - name_template: "reins_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*.md
      - CONTRIBUTING.md
      - docs
      - configs/reins.example.toml
      - configs/reins.service
      - configs/slack-manifest.json

checksum:
  name_template: checksums.txt

package configs

import _ "embed"

// SlackManifest describes the Slack app that reins needs, as JSON.
//
//go:embed slack-manifest.json
var SlackManifest string

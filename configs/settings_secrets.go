package configs

import (
	"net/url"
	"slices"
	"strings"
)

// Secrets lists every key, token, password and granted variable that was read.
func (s Settings) Secrets() []string {
	secrets := []string{s.Search.APIKey, s.Web.MetricsToken, s.Alerts.WebhookURL} // whoever has that address can post
	addresses := []string{s.Search.BaseURL, s.Database.URL}
	for _, c := range s.Channels {
		secrets, addresses = append(secrets, c.secrets...), append(addresses, c.addresses...)
	}
	for _, m := range s.all() {
		secrets, addresses = append(secrets, m.APIKey), append(addresses, m.BaseURL, m.Proxy)
		for name, value := range m.Headers {
			secrets = append(secrets, secretsByName(name, value, "auth")...)
		}
	}
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil {
			password, _ := parsed.User.Password()
			secrets = append(secrets, password, parsed.Query().Get("password"), parsed.Query().Get("sslpassword"))
		}
	}
	secrets = append(secrets, s.MCP.Secrets...)
	for _, webhook := range s.Webhooks {
		secrets = append(secrets, webhook.Secret)
	}
	for _, repo := range s.Repositories {
		secrets = append(secrets, repo.secrets()...)
	}
	for _, grant := range s.Grants {
		for _, variable := range grant.Variables {
			secrets = append(secrets, variable.Value)
		}
	}
	return secrets
}

// secretsByName catches a key in a header, a variable or a query, with and without a scheme such as Bearer.
func secretsByName(name, value string, moreWords ...string) []string {
	name = strings.ToLower(name)
	suggests := func(word string) bool { return strings.Contains(name, word) }
	isSecret := slices.ContainsFunc(append(moreWords, "key", "token", "secret", "passw", "authorization", "cookie"), suggests)
	if words := strings.Fields(value); isSecret && len(words) > 0 {
		return []string{value, words[len(words)-1]}
	}
	return nil
}

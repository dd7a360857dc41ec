package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"reins/configs"
	"reins/gates/secrets"
)

const hidden = "[secret]"

// draft is a settings file that loads, beside the one that it would replace.
type draft struct {
	before, after file
	old, new      configs.Settings
}

func readFile(path string) (file, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file{}, err
	}
	return parse(string(text))
}

// load checks a file as `reins run` would.
func (c Changer) load(f file) (configs.Settings, error) {
	return f.load(configs.Source{Path: c.SettingsPath, Data: c.DB.Dir(), Channels: c.Channels}, configs.NeedModel|configs.NeedChannels)
}

func (c Changer) draft(change func(file) (file, error)) (d draft, err error) {
	if d.before, err = readFile(c.SettingsPath); err != nil {
		return d, err
	}
	d.old, _ = c.load(d.before) // if it does not load, every model and address counts as new
	if d.after, err = change(d.before); err == nil {
		d.new, err = c.load(d.after)
	}
	return d, err
}

// editing carries the OPENAI_ variables into a first [model] table, which would otherwise hide them.
func editing(edits []Edit) func(file) (file, error) {
	sets := func(prefix string) bool {
		return slices.ContainsFunc(edits, func(e Edit) bool { return strings.HasPrefix(e.Key, prefix) && e.Value != "" })
	}
	return func(f file) (file, error) {
		if f.has("model") || !sets("model.") || sets("model.base_url") || sets("model.provider") {
			return f.with(edits)
		}
		carried := []Edit{{"model.provider", "openai"}, {"model.name", "${OPENAI_MODEL}"}}
		if os.Getenv("OPENAI_BASE_URL") != "" {
			carried[0] = Edit{"model.base_url", "${OPENAI_BASE_URL}"}
		}
		if os.Getenv("OPENAI_API_KEY") != "" {
			carried = append(carried, Edit{"model.api_key", "${OPENAI_API_KEY}"})
		}
		return f.with(append(carried, edits...))
	}
}

// newRoutes are the addresses, each with its secret, that none of some settings has.
func (d draft) newRoutes(known ...configs.Settings) []configs.Route {
	routes := d.new.Routes()
	for _, s := range known {
		for _, old := range s.Routes() {
			routes = slices.DeleteFunc(routes, func(r configs.Route) bool {
				return r.Address == old.Address && (r.Secret == old.Secret || r.Secret == "")
			})
		}
	}
	return routes
}

// mayProbeUnasked reports whether a test call would tell nobody anything new, not even a variable's value.
func (d draft) mayProbeUnasked() bool {
	names := func(diff difference) bool {
		return strings.Contains(strings.ReplaceAll(diff.to, "${OPENAI_", ""), "$") || strings.Contains(diff.to, `\`) // an escape can spell a $
	}
	return len(d.newRoutes(d.old)) == 0 && !slices.ContainsFunc(differences(d.before, d.after), names)
}

func (d draft) newModels() (fresh []configs.Role) {
	for _, role := range d.new.Roles() {
		if !slices.ContainsFunc(append(d.old.Roles(), fresh...), func(r configs.Role) bool { return reflect.DeepEqual(r.Model, role.Model) }) ||
			role.Table == "model" && !reflect.DeepEqual(d.old.Model, role.Model) { // the judge's model may know no tools
			fresh = append(fresh, role)
		}
	}
	return fresh
}

func (d draft) mask(text string) string {
	return secrets.New(append(d.old.Secrets(), d.new.Secrets()...)).Mask(text)
}

// shown is a value as it is written, unless it may be a secret. A variable's name is none.
func (d draft) shown(key, value string) string {
	isSecret := regexp.MustCompile(`(?i)(key|token|secret|password)\b|headers|webhook_url|authorization`).MatchString(key + " " + tableKeys(value))
	if isSecret && value != "" && !regexp.MustCompile(`^["']\$\{\w+\}["']$`).MatchString(value) {
		return hidden
	}
	return regexp.MustCompile(`://[^/@\s]*@`).ReplaceAllString(d.mask(value), "://"+hidden+"@")
}

// tableKeys is the keys within an inline table.
func tableKeys(value string) string {
	if !strings.Contains(value, "{") {
		return ""
	}
	return strings.Join(regexp.MustCompile(`[\w-]+["']?\s*=`).FindAllString(value, -1), " ")
}

// proposal is the exact change, then where it makes reins connect, then what was tested.
func (d draft) proposal(p configs.SelfPhrases) string {
	var lines []string
	for _, diff := range differences(d.before, d.after) {
		lines = append(lines, fmt.Sprintf("%s: %s → %s", diff.key, cmp.Or(d.shown(diff.key, diff.from), p.Unset), cmp.Or(d.shown(diff.key, diff.to), p.Unset)))
	}
	for _, route := range d.newRoutes(d.old) {
		format, where := p.KeyGoesTo, route.Address
		if route.Secret == "" {
			format = p.GoesTo
		}
		if address, err := url.Parse(where); err == nil && address.Host != "" { // the rest may be a secret
			where = address.Scheme + "://" + address.Host
		}
		lines = append(lines, fmt.Sprintf(format, route.Name, where))
	}
	tested := p.ProbedAfter
	if d.mayProbeUnasked() {
		tested = p.Probed
	}
	for _, role := range d.newModels() {
		lines = append(lines, fmt.Sprintf(tested, role.Table))
	}
	return strings.Join(lines, "\n")
}

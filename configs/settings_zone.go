package configs

import (
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must load on machines that have no zoneinfo folder
)

// zoneNames lists the files of Go's lib/time/zoneinfo.zip, since package time
// cannot enumerate its zones. It is read only after a name has failed to load.
//
//go:embed zones.txt
var zoneNames string

func readZone(t table) *time.Location {
	name := t.text("timezone", "")
	if name == "" {
		return time.Local
	}
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	names := strings.Fields(zoneNames)
	spelling := strings.ToLower(strings.ReplaceAll(name, " ", "_"))
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, spelling) }); i >= 0 {
		if zone, err := time.LoadLocation(names[i]); err == nil {
			return zone
		}
	}
	const examples = `a region and city, such as "Asia/Shanghai" or "America/New_York"`
	if hours, ok := offsetHours(spelling); ok {
		t.refuse("timezone", `unknown time zone %q; write %s, or "Etc/GMT%+d" (its sign is reversed) for that fixed offset`,
			name, examples, -hours)
	} else if likely, ok := likelyZone(spelling, names); ok {
		t.refuse("timezone", "unknown time zone %q; did you mean %q?", name, likely)
	} else {
		// What resembles no zone is not repeated: it could be a secret.
		t.refuse("timezone", "unknown time zone; write %s", examples)
	}
	return nil
}

// offsetHours reads whole-hour offsets such as "utc+8", "gmt-5" and "+08:00".
func offsetHours(spelling string) (int, bool) {
	offset := strings.TrimPrefix(strings.TrimPrefix(spelling, "utc"), "gmt")
	hours, err := strconv.Atoi(strings.TrimSuffix(strings.ReplaceAll(offset, "_", ""), ":00"))
	return hours, err == nil && hours >= -12 && hours <= 14
}

// likelyZone goes by the city, so that a wrong or missing region does no harm.
func likelyZone(spelling string, names []string) (string, bool) {
	city := path.Base(spelling)
	switch strings.TrimSuffix(city, "_time") {
	case "beijing", "peking", "china", "china_standard", "shenzhen", "guangzhou", "北京", "北京时间", "上海", "中国":
		return "Asia/Shanghai", true
	}
	if len(city) <= len("pst") {
		return "", false // every abbreviation is close to some other, hours away
	}
	cities := make([]string, len(names))
	for i, name := range names {
		cities[i] = path.Base(name)
	}
	if likely, ok := closest(city, cities); ok {
		return names[slices.Index(cities, likely)], true
	}
	if strings.Contains(spelling, "/") {
		return "", false // a shared region would make any two cities look alike
	}
	return closest(spelling, names)
}

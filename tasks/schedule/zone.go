package schedule

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"reins/internal/lazy"
)

var zonePattern = lazy.Regexp(`(?:\b(?:CRON_)?TZ=|[\[(]|\bin )?(\b[A-Za-z]{2,}(?:/[A-Za-z][\w+-]+)+|\bUTC\b(?:[+-][\d:]+)?|北京时间)[\])]?`)

// cutZone takes a zone's name out of text, wherever it stands.
func cutZone(text string, fallback *time.Location) (rest string, zone *time.Location, err error) {
	match := zonePattern().FindStringSubmatch(text)
	if match == nil {
		return text, fallback, nil
	}
	if zone, err = time.LoadLocation(strings.Replace(match[1], "北京时间", "Asia/Shanghai", 1)); err != nil {
		return "", nil, fmt.Errorf("there is no zone %q; name one like America/New_York", match[1])
	}
	return strings.Trim(strings.Replace(text, match[0], " ", 1), ", "), zone, nil
}

// named gives the host's zone its name, so that a schedule outlasts a move to another host.
func named(zone *time.Location) *time.Location {
	if zone != time.Local {
		return zone
	}
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		link, _ := os.Readlink("/etc/localtime") // if it is no link, the name stays unknown
		_, name, isSet = strings.Cut(link, "zoneinfo/")
	}
	if found, err := time.LoadLocation(cmp.Or(strings.TrimPrefix(name, ":"), "UTC")); isSet && err == nil {
		return found
	}
	return zone
}

// zoneFor keeps the offset in which a time was written, unless that is UTC or the zone's own.
func zoneFor(at time.Time, zone *time.Location) *time.Location {
	_, written := at.Zone()
	if _, own := at.In(zone).Zone(); written != own && written != 0 && written%3600 == 0 {
		if fixed, err := time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", -written/3600)); err == nil {
			return fixed
		}
	}
	return zone
}

func isBeijingTime(zone string) bool {
	return slices.Contains([]string{"Asia/Shanghai", "Asia/Chongqing", "Asia/Chungking", "Asia/Harbin", "PRC"}, zone)
}

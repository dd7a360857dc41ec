package quantity

import (
	"slices"
	"testing"
)

func TestAFigureMayBeRoundedScaledOrWorkedOut(t *testing.T) {
	for _, c := range []struct {
		said, source string
		want         bool
	}{
		{"20k", "19,874", true}, {"3.2万", "32000", true}, {"12亿", "$1.2 billion", true}, {"41%", "0.41", true}, {"2 hours", "7200", true},
		{"$75", "$20 $30 $25", true}, {"25%", "400 500", true}, {"$88", "$80 10%", true}, {"30%", "百分之三十", true}, {"25", "twenty-five days", true},
		{"21%", "12%", false}, {"$350", "$200", false}, {"2.6%", "3.1%", false}, {"$90", "$20 $30", false},
	} {
		f, figures := slices.Collect(Figures(c.said))[0], slices.Collect(Figures(c.source))
		if got := slices.ContainsFunc(figures, f.Restates) || f.FollowsFrom(figures) || f.IsSpelledIn(c.source); got != c.want {
			t.Errorf("%s from %s: got %v", c.said, c.source, got)
		}
	}
}

func TestATimeFitsWhatWasStored(t *testing.T) {
	for stored, sayings := range map[string]map[string]bool{
		`{"when":"2027-01-07t19:30:00+08:00"}`: {
			"thursday at 7:30pm": true, "7:30": true, "jan 7 at 19:30": true, "1月7日(周四)晚上七点半": true, "at 4:30 pt": true, "快一点": true, "reminder 3: tonight": true,
			"7:30am": false, "friday": false, "on the 8th": false, "早上七点半": false, "2月7号": false,
		},
		`{"when":"2027-01-07t14:00:00z"}`:      {"9am": true, "2pm": true, "2am": false, "2:10pm": false},
		`{"when":"2027-01-09t00:00:00+08:00"}`: {"周五晚上12点": true, "周四": false},
		`{"when":"0 9 * * 1"}`:                 {"mondays at 9": true, "每周一9点": true, "周二": false, "10:00": false},
		`{"when":"in 30 minutes"}`:             {"at 5pm": true},
	} {
		for said, want := range sayings {
			if got := Said(said).Fits(Stored(stored)); got != want {
				t.Errorf("%q for %s: got %v", said, stored, got)
			}
		}
	}
}

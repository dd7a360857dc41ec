package history

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"reins/internal/chat"
	"reins/internal/standin"
)

func east() *time.Location { return time.FixedZone("", 8*3600) }

func linesOf(text string) Source {
	return Lines(strings.NewReader(text), east(), func(in, sender string) (chat.ID, chat.UserID, error) {
		return chat.ID(in), chat.UserID(sender), nil
	})
}

func line(id int, text string) string {
	return fmt.Sprintf(`{"id":%d,"chat":"c","sender":"ann","time":"2026-09-17 14:30","text":%q}`+"\n", id, text)
}

func describe(source Source) (all []string) {
	for e := range source {
		if e.Problem != nil {
			all = append(all, e.Where+": "+e.Problem.Error())
		} else {
			all = append(all, fmt.Sprintf("%s %s/%s %s(%s) %d %s", e.Chat, e.Thread, e.Key, e.SenderName, e.Sender, e.Time.Unix(), e.Text))
		}
	}
	return all
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	want := time.Date(2026, 9, 17, 14, 30, 0, 0, east())
	for _, text := range []string{
		"2026-09-17T06:30:00Z", "2026-09-17T14:30:00+0800", "2026-09-17 14:30:00+08:00", "2026-09-17T14:30:00", "2026-09-17T14:30", " 2026-09-17 14:30 ",
		"2026/9/17 14:30", "2026.09.17 14:30", "２０２６－０９－１７ １４：３０", "2026年9月17日 14:30", "2026年9月17日下午2:30", "2026/9/17 下午2:30:00",
		"9/17/2026 2:30 PM", "17/09/2026 14:30", "17.09.2026 14:30", "Sep 17, 2026 2:30pm", "Thu, 17 Sep 2026 06:30:00 GMT", "2026-09-17 06:30:00 UTC",
		"2026-09-17t06:30:00z", "1789626600", "1789626600000", "1789626600.000200", "20260917143000",
	} {
		if got, err := ParseTime(text, east()); err != nil || !got.Equal(want) {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"03/04/2026": "day or its month", "2026-09-17 14:30:00 PST": "zone PST", "soon": "not a time", "2026-02-30": "not a time",
		"0001-01-01T00:00:00Z": "year", "Sep 17": "", "14:30": "", "7": "",
	} {
		if got, err := ParseTime(text, east()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q is %v, %v; want an error about %q", text, got, err, cause)
		}
	}
}

func TestLinesAsTheyAreSaved(t *testing.T) {
	clean := line(1, "你好") + line(2, "hi")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := []string{"c /1 ann(ann) 1789626600 你好", "c /2 ann(ann) 1789626600 hi"}
	for _, saved := range []string{
		clean, wide, strings.TrimSpace(clean), "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n \r\n\ufeff"), strings.ReplaceAll(clean, `"id"`, `"ID"`),
	} {
		if diff := cmp.Diff(want, describe(linesOf(saved))); diff != "" {
			t.Errorf("%q: %s", saved, diff)
		}
	}
}

func TestABadLineIsNamedAndSparesTheRest(t *testing.T) {
	for bad, cause := range map[string]string{
		`{"id":`: "not valid JSON", `[1]`: "not a JSON object", `{"id":1}`: `no "chat"`, `{"text":["a"]}`: "must be a string",
		"{\"text\":\"\xc4\xe3\"}": "not UTF-8", line(9, strings.Repeat("a", 3*longestLine)): "longer than",
		strings.Replace(line(9, ""), `"text"`, `"body"`, 1): `no "text"`,
	} {
		for _, mark := range []string{"", "\ufeff"} {
			got := describe(linesOf(mark + line(1, "a") + "\n" + strings.TrimSpace(bad) + "\n" + line(2, "b")))
			if len(got) != 3 || !strings.HasPrefix(got[1], "line 3: ") || !strings.Contains(got[1], cause) || !strings.HasSuffix(got[2], " b") {
				t.Errorf("for %q: %.200q", cause, got)
			}
		}
	}
}

func TestAnImportThatIsCutShortGoesOn(t *testing.T) {
	db := standin.OpenDB(t, t.TempDir())
	seat, err := db.TakeSeat(t.Context()) // beside a bot, a transaction holds 100
	if err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	for n := range 250 {
		file.WriteString(line(n, "hello"))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	importer := Importer{DB: db, Progress: func(Tally) { interrupt() }}
	if tally, err := importer.Run(ctx, linesOf(file.String())); err == nil || tally != (Tally{Added: 100}) {
		t.Errorf("cut short: %+v, %v", tally, err)
	}
	if err := seat.Leave(); err != nil || db.Seated(t.Context()) {
		t.Errorf("the seat is still taken: %v", err)
	}
	var refused []string
	importer.Refused = func(e Entry) { refused = append(refused, e.Where) }
	file.WriteString(line(0, "edited") + strings.Replace(line(1, "another message"), "ann", "bo", 1))
	tally, err := importer.Run(t.Context(), linesOf(file.String()))
	if err != nil || tally != (Tally{Added: 150, Known: 101, Bad: 1}) || !slices.Equal(refused, []string{"line 252"}) {
		t.Errorf("again: %+v, %q, %v", tally, refused, err)
	}
}

func zipped(t *testing.T, files map[string]string) *zip.Reader {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for name, content := range files {
		if file, err := w.Create(name); err == nil {
			fmt.Fprint(file, content)
		}
	}
	w.Close()
	archive, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func TestASlackExport(t *testing.T) {
	for _, top := range []string{"", "My export/"} {
		source, err := Slack(zipped(t, map[string]string{
			top + "users.json":    `[{"id":"U1","name":"ann","profile":{"real_name":"Ann Lee"}},{"id":"U2","name":"bo"}]`,
			top + "channels.json": `[{"id":"C1","name":"学习"}]`,
			top + "dms.json":      `[{"id":"D1"}]`,
			top + "学习/2026-09-17.json": `[
				{"user":"U1","ts":"1789626600.000100","text":"ask <@U2> or <@U9>"},
				{"user":"U2","ts":"1789626601.900100","thread_ts":"1789626600.000100","files":[{"name":"a.pdf"}]},
				{"user":"U2","ts":"1789626602.000100","subtype":"channel_join","text":"joined"},
				{"user":"U3","ts":"1789626603.000100","bot_id":"B1","text":"beep"},
				{"user":"U1","text":"no time"}]`,
			top + "学习/2026-09-18.json":   `[{"user":"U7","user_profile":{"real_name":"Guest"},"ts":"1789700000.000100","text":"kept"},{"user":`,
			top + "D1/2026-09-17.json":   `[{"user":"U1","ts":"1789626600.000100","text":"private"}]`,
			top + "lost/2026-09-17.json": `[]`,
			"__MACOSX/._users.json":      "\x00",
		}), strings.ToUpper)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]string{
			"slack:D1 /1789626600.000100 Ann Lee(U1) 1789626600 PRIVATE",
			top + "lost/2026-09-17.json: the export does not list its channel",
			"slack:C1 1789626600.000100/1789626600.000100 Ann Lee(U1) 1789626600 ASK @BO OR <@U9>",
			"slack:C1 1789626600.000100/1789626601.900100 bo(U2) 1789626601 [attached: a.pdf]",
			top + `学习/2026-09-17.json, message 5: "" ` + errNoTime.Error(),
			"slack:C1 1789700000.000100/1789700000.000100 Guest(U7) 1789700000 KEPT",
			top + "学习/2026-09-18.json: unexpected EOF",
		}, describe(source)); diff != "" {
			t.Error(diff)
		}
	}
	if _, err := Slack(zipped(t, map[string]string{"photo.jpg": ""}), strings.ToUpper); err == nil {
		t.Error("any zip was taken for an export")
	}
}

func TestAnEntryTooLargeToHoldEndsOnlyItsFile(t *testing.T) {
	const post = `{"user":"U1","ts":"1789626600.000100","text":"a"}`
	source, err := Slack(zipped(t, map[string]string{
		"channels.json":     `[{"id":"C1","name":"c"}]`,
		"c/2026-09-17.json": "[" + post + "," + strings.Repeat(" ", largestElement) + post + "]",
		"c/2026-09-18.json": "[" + post + "]",
	}), strings.ToUpper)
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(source); len(got) != 3 || got[1] != "c/2026-09-17.json: one of its entries is larger than 16 MB" {
		t.Errorf("got %q", got)
	}
}

func TestAnIDTooLongForAnIndexSparesTheRest(t *testing.T) {
	long := strings.Replace(line(2, "b"), `"id":2`, `"id":"`+standin.Incompressible(4000)+`"`, 1)
	var refused []string
	importer := Importer{DB: standin.OpenDB(t, t.TempDir()), Progress: func(Tally) {}, Refused: func(e Entry) { refused = append(refused, e.Problem.Error()) }}
	tally, err := importer.Run(t.Context(), linesOf(line(1, "a")+long+line(3, "c")))
	if err != nil || tally != (Tally{Added: 2, Bad: 1}) || !strings.Contains(refused[0], "longer than 500 bytes") {
		t.Errorf("%+v, %v, %q", tally, err, refused)
	}
}

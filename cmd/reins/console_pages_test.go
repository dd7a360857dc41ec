package main

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reins/internal/standin"
)

// crawl follows every link of the console from its first page, and returns each page by its address.
func (v *visitor) crawl() map[string]string {
	pages, links := map[string]string{}, regexp.MustCompile(`<a [^>]*href="(/[^"#]*)"`)
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		if path := queue[0]; pages[path] == "" && !strings.Contains(path, "lang=") && !strings.Contains(path, "theme=") && !strings.Contains(path, "day=") {
			pages[path] = v.get(path)
			for _, link := range links.FindAllStringSubmatch(pages[path], -1) {
				queue = append(queue, html.UnescapeString(link[1]))
			}
		}
	}
	return pages
}

func TestEveryPageKeepsChatTextAsTextAndNeedsTheLogin(t *testing.T) {
	const markup = `<x-hostile a="1">`
	s := newSite(t, byNight(cutsACorner(inEnglish), func(brief) string { return "{}" }), standin.Passes)
	s.proposeARule(markup)
	lines := []string{
		fmt.Sprintf(`remember {"text":%q}`, markup), fmt.Sprintf(`schedule {"when":"in 2h","text":%q}`, markup),
		fmt.Sprintf(`write_file {"path":"a","content":%q,%[1]q:1}`, markup), sends("terminal:dm/owner", markup),
	}
	s.chat("@reins "+strings.Join(lines, "\n@reins "), "--room", markup, "--as", markup)
	s.chat("rule all: " + markup + "\n" + sets("limits.member_tasks_per_hour", "40"))
	v := s.visit(s.run())
	v.get("/?lang=zh")
	pages, stranger, holders := v.crawl(), s.stranger(v.url), []string{}
	for path, page := range pages {
		s.lacks(path, page, "<x-hostile", "%!")
		s.contains(path, page, `<html lang="zh-CN"`)
		status, _ := stranger.try(http.MethodGet, path, nil)
		s.equal(path+" without the login", status, http.StatusUnauthorized)
		if strings.Contains(page, "&lt;x-hostile") {
			holders = append(holders, regexp.MustCompile(`\d+|\?.*`).ReplaceAllString(path, ""))
		}
	}
	slices.Sort(holders)
	s.equal("the pages that show it", slices.Compact(holders), "[/ /chats /chats/one /decisions /memory /memory/ /reports /rules /rules/ /schedules /tasks /tasks/]")
	if !standin.OnPostgres() { // a cluster's settings are not changed from chat
		s.contains("a change", pages[regexp.MustCompile(`/changes/\d+`).FindString(pages["/changes"])], `class="added">+limits.member_tasks_per_hour = 40`)
	}
	for _, path := range []string{"/tasks/999", "/tasks/x", "/rules/1", "/memory/1", "/changes/1", "/chats/one", "/live/tasks/999"} {
		status, _ := v.try(http.MethodGet, path, nil)
		s.equal(path, status, http.StatusNotFound)
	}
}

func TestTheButtonsDoWhatTheCommandsDo(t *testing.T) {
	s := newSite(t, cutsACorner(inEnglish), standin.Passes)
	v := s.visit(s.run())
	asks := func(text string) { v.post("/room?in=group", "as", "guest", "text", "＠reins "+text) }
	hears := func(words string) {
		s.await(`SELECT 1 FROM outbox WHERE chat = 'web:room' AND status = 'sent' AND text LIKE '%` + words + `%'`)
	}

	asks("hang")
	s.model.Asks(standin.WorkerName, 1)
	s.contains("a stop", v.post("/stop/1"), "Stopped task 1")
	hears("Stopped task 1")
	s.contains("a retry", v.post("/retry/1"), "<h1>Task 2</h1>")
	v.post("/stop/2")

	asks(sends("web:dm/owner", "hello"))
	hears("request 4")
	s.contains("what waits", v.get("/"), "Request 4", "<pre>hello")
	v.post("/deny/4", "why", "not\r\nnow?")
	s.contains("a second answer", v.post("/approve/4"), "already denied")
	s.contains("the timeline", v.get("/tasks/3"), "asked the owner, denied", "web:owner not\nnow?")
	asks(sends("web:dm/owner", "again"))
	hears("request 7")
	v.post("/approve/7", "always", "yes")
	hears("Result")
	s.contains("the undoing", v.post("/undo/7"), "7")
	s.equal("approvals for always", s.number(`SELECT count(*) FROM approvals WHERE standing`), 0)

	asks(`schedule {"when":"in 2h","text":"Tea"}`)
	hears("cancel 9")
	v.post("/schedules/9/pause")
	s.contains("the schedules", v.get("/schedules"), "Tea", "Paused")
	v.post("/schedules/9/cancel")
	s.lacks("the schedules", v.get("/schedules"), "Tea")

	permissions := regexp.MustCompile(`<[^>]+>`).ReplaceAllString(v.get("/chats/one?chat=web:room"), "")
	s.contains("what a member, a trusted one and the owner may do", permissions,
		"send_message (to another chat), follow_upAsksAsksYes", "change_settings, read_settingsNoNoYes", "schedule (repeating), watch")

	v.post("/rules", "chat", "web:room", "text", "all: be brief")
	v.post("/chats/instruct", "chat", "web:room", "text", "Speak like a pirate")
	v.post("/chats/trusted", "account", "web:guest", "raised", "true")
	v.post("/chats/disable", "chat", "web:room", "off", "true")
	v.post("/pause", "paused", "true")
	s.equal("as the terminal sees it", s.number(`SELECT count(*) FROM bot_rules WHERE chat = 'web:room' AND text = 'all: be brief'`), 1)
	s.contains("as the terminal sees it", s.chat("status\ngroups\ninstructions web:room"), "Trusted: `web:guest`", "paused", "pirate", "disabled")
}

func TestTheRoomShowsACommandAsTypedAndNoLineForAReminder(t *testing.T) {
	s := newSite(t, planner(echoes), standin.Passes)
	v := s.visit(s.run())
	v.post("/room", "text", reminder("in 1h", "tea"))
	s.await(`SELECT 1 FROM bot_tasks WHERE status = 'done'`)
	s.exec(`UPDATE schedules SET due_at = 1000`)
	s.await(`SELECT 1 FROM messages WHERE role = 'command'`)
	room := v.post("/room", "text", "状态")
	s.contains("the room", room, `<div class="text">状态</div>`)
	s.equal("the owner's lines", strings.Count(room, "bubble own"), 2)
	s.chat("status\n")
	s.equal("commands that are kept elsewhere", s.number(`SELECT count(*) FROM messages WHERE role = 'command' AND text <> ''`), 1)
}

func TestTheOverviewDrawsALoginCodeAndTakesThePhonesNumber(t *testing.T) {
	s, l := newILink(t, echoes)
	l.Scan("need_verifycode", "scaned")
	bot := s.run()
	v := s.visit(bot)
	s.await(`SELECT 1 FROM channel_health WHERE qr <> '' AND cause LIKE '%number%'`)
	s.contains("the overview", v.get("/"), `class="qr"`, "Waiting for a scan", `value="ilink code"`)
	s.contains("the overview in Chinese", v.get("/?lang=zh"), "请把手机上显示的数字")
	s.contains("the status in Chinese", s.chat("状态\n"), "请把手机上显示的数字")
	v.post("/channel", "command", "ilink code", "text", "４８ ２１")
	l.ask("hello")
	s.lacks("the overview", v.get("/"), `class="qr"`)
	status, _ := v.try(http.MethodPost, "/channel", v.form("command", "pause"))
	s.equal("a command that is no channel's", status, http.StatusBadRequest)
}

func TestListsAndChartsAgreeWithWhatIsStored(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.plantHistory(300, 5, 3)
	s.exec(`UPDATE first_drafts SET model = CASE WHEN task_id <= 1030 THEN 'a' ELSE 'z' END WHERE task_id <= 1090`)
	stats, _ := s.reins("", "stats", "--json")
	claimed := map[string]int{}
	for line := range strings.Lines(stats) {
		var gap struct {
			Model   string
			Claimed int
		}
		s.must(json.Unmarshal([]byte(line), &gap))
		claimed[gap.Model] += gap.Claimed
	}
	s.equal("each model's drafts", claimed, map[string]int{"a": 10, "z": 20, "worker": 70})

	out, log := s.reins("", "tasks", "list")
	s.equal("lines for a person", strings.Count(out, "\n"), listedByDefault)
	s.contains("the note", log, "--all")
	for _, flag := range []string{"--all", "--json"} {
		out, _ = s.reins("", "tasks", "list", "--status", "done", flag)
		s.equal("lines with "+flag, strings.Count(out, "\n"), 297)
	}

	v := s.visit(s.run())
	rows := func(path string) int { return strings.Count(v.get(path), `class="title"`) }
	s.equal("all, the oldest, the failed and the caught", []int{rows("/tasks"), rows("/tasks?from=＃１００７"), rows("/tasks?show=failed"), rows("/tasks?show=caught")}, []int{50, 7, 3, 10})
	s.contains("the charts", v.get("/live/charts"), ">300</strong>", ">10%</strong>")
}

package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// File is a file in a Slack workspace.
type File struct{ Name, Content string }

// workspace is what the Web API can read back or change.
type workspace struct {
	said     []object // by people and bots, in order
	changes  []string
	files    []*File
	channels map[string]string
	shared   []string // channels, with another company
	scopes   string
}

func newWorkspace() workspace { return workspace{channels: map[string]string{}} }

// NameChannel gives a channel a name.
func (s *Slack) NameChannel(id, name string) { s.update(func() { s.channels[id] = name }) }

// Share makes a channel one that is shared with another company.
func (s *Slack) Share(id string) { s.update(func() { s.shared = append(s.shared, id) }) }

func (s *Slack) isShared(id any) bool {
	return slices.Contains(s.shared, fmt.Sprint(id))
}

func (s *Slack) channel(id string) object {
	return object{"id": id, "name": s.channels[id], "is_ext_shared": s.isShared(id)}
}

// Grant sets the scopes that replies say the token has.
func (s *Slack) Grant(scopes string) { s.update(func() { s.scopes = scopes }) }

// Changes waits for at least n reactions, edits and deletions, and returns all
// so far: each is the method, the ts, and any text and blocks.
func (s *Slack) Changes(n int) (changes []string) {
	s.t.Helper()
	s.await(fmt.Sprintf("%d changes", n), func() bool {
		changes = slices.Clip(s.changes)
		return len(changes) >= n
	})
	return changes
}

// Upload stores a file, and returns it as a message shows it.
func (s *Slack) Upload(name, mimetype, content string) (file map[string]any) {
	s.update(func() {
		file = object{"name": name, "mimetype": mimetype, "size": len(content),
			"url_private_download": fmt.Sprint(strings.TrimSuffix(s.URL, "api/"), "files/", len(s.files))}
		s.files = append(s.files, &File{name, content})
	})
	return file
}

func (s *Slack) serveFile(w http.ResponseWriter, r *http.Request) {
	var content []byte
	if sent, _, err := r.FormFile("file"); err == nil {
		content, _ = io.ReadAll(sent) // a short one fails the test
	}
	s.update(func() {
		switch id, err := strconv.Atoi(r.PathValue("id")); {
		case err != nil || id >= len(s.files) || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer xoxb-"):
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodPost:
			s.files[id].Content = string(content)
		default:
			_, _ = io.WriteString(w, s.files[id].Content)
		}
	})
}

func (s *Slack) callOptional(method string, form url.Values, host string) object {
	switch method {
	case "users.list":
		var users []object
		for id := range s.users {
			users = append(users, s.user(id))
		}
		return object{"members": users}
	case "users.conversations":
		joined := maps.Clone(s.channels)
		for _, m := range s.said {
			joined[m["channel"].(string)] += ""
		}
		var channels []object
		for id := range joined {
			channels = append(channels, s.channel(id))
		}
		return object{"channels": channels}
	case "conversations.info":
		return object{"channel": s.channel(form.Get("channel"))}
	case "reactions.add", "reactions.remove", "chat.update", "chat.delete":
		s.changes = append(s.changes, strings.TrimSpace(fmt.Sprint(method, " ", form.Get("timestamp"), form.Get("ts"), " ", form.Get("text"), form.Get("blocks"))))
		return object{}
	case "files.getUploadURLExternal":
		s.files = append(s.files, &File{Name: form.Get("filename")})
		return object{"file_id": strconv.Itoa(len(s.files) - 1), "upload_url": fmt.Sprint("http://", host, "/files/", len(s.files)-1)}
	case "files.completeUploadExternal":
		var files []struct {
			ID int `json:"id,string"`
		}
		if json.Unmarshal([]byte(form.Get("files")), &files) != nil || len(files) != 1 || strings.HasPrefix(form.Get("channel_id"), "U") {
			return object{"error": "invalid_arguments"}
		}
		s.post(Post{Channel: form.Get("channel_id"), Thread: form.Get("thread_ts"), Text: form.Get("initial_comment"), Form: form, File: s.files[files[0].ID]})
		return object{"files": []object{{"id": strconv.Itoa(files[0].ID)}}}
	}
	return object{"error": "unknown_method"}
}

// history gives a channel newest first and without its replies, or a thread oldest
// first. Pages are short, so that every caller has to follow the cursor. Given
// oldest but not latest, a channel is read from its old end, as on Slack.
func (s *Slack) history(form url.Values) object {
	withMetadata, _ := strconv.ParseBool(form.Get("include_all_metadata"))
	thread, latest := form.Get("ts"), map[string]string{}
	var found []object
	for _, m := range slices.Backward(s.said) {
		ts := m["ts"].(string)
		in, _ := m["thread_ts"].(string)
		if m["channel"] != form.Get("channel") {
			continue
		}
		if latest[in] = cmp.Or(latest[in], ts); ts != thread && (in != thread || ts <= form.Get("oldest")) {
			continue
		}
		m = maps.Clone(m)
		if m["latest_reply"] = latest[ts]; !withMetadata {
			delete(m, "metadata")
		}
		found = append(found, m)
	}
	if thread != "" || form.Has("oldest") && !form.Has("latest") {
		slices.Reverse(found)
	}
	from, _ := strconv.Atoi(form.Get("cursor"))
	if to := from + 1 + len(found)/4; to < len(found) {
		return object{"messages": found[from:to], "has_more": true, "response_metadata": object{"next_cursor": strconv.Itoa(to)}}
	}
	return object{"messages": found[min(from, len(found)):]}
}

package sandbox

import (
	"os"
	"strings"
	"testing"
)

func TestOnlyTheWorkspaceAndATemporaryFolderAreOpen(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.write("home/key", secret)
		s.prints(`echo "$PWD|$HOME"; cat note; mkdir d; echo new > d/f; mv d/f made`, s.Workspace+"|"+s.Workspace+"\nours")
		if text, _ := os.ReadFile(s.Workspace + "/made"); string(text) != "new\n" {
			s.Errorf("the workspace holds %q", text)
		}
		s.refuses(`cat $R/home/key`, `ls $R/home`, `cat ../../reins.db`, `cat ../theirs/note`, `cat $R/etc/reins/reins.toml`,
			`echo x > $R/home/key`, `echo x > $R/home/new`, `rm $R/home/key`, `truncate -s0 $R/home/key`,
			`ln -s $R/home/key soft && cat soft`, `ln $R/home/key hard`)

		temporary := strings.TrimSpace(s.sh(`d=$(mktemp -d) && mkdir $d/in && chmod 500 $d && echo $d`).Output)
		if _, err := os.Stat(temporary); !strings.HasPrefix(temporary, "/") || !os.IsNotExist(err) {
			s.Errorf("the temporary folder %q: %v", temporary, err)
		}
	})
}

func TestTheViewLeavesOutTheSystemsSecrets(t *testing.T) {
	v, err := newView(Command{Workspace: t.TempDir(), Grants: Grants{Network: true}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq("/etc/shadow /etc/ssh /etc/ssl/private /etc/pki/tls/private /etc/npmrc /usr/local/etc /root /home /run /var /opt") {
		if v.places.at(path) != noAccess {
			t.Errorf("%s is open", path)
		}
	}
	if v.places.at("/usr/bin/env") != readOnly {
		t.Error("system programs are not read-only")
	}
}

func TestModesAndTimesChangeOnlyWhereWritable(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.needs("python3")
		outside, shared := s.write("home/key", secret), s.write("shared/file", "text")
		s.Grants.Folders = []Folder{{Path: s.path("shared")}}
		s.prints(`chmod 751 note; touch -d @86400 note; cp -p note copy; ln -s note l; touch -h -d @5 l; stat -c '%a %Y' note copy l`,
			"751 86400\n751 86400\n777 5")
		s.refuses(`chmod 777 $R/home/key`, `touch -c -d @1 $R/shared/file`, `ln -s $R/shared/file soft && chmod 777 soft`,
			python(`import os; os.fchmod(os.open(os.environ["R"]+"/shared/file", os.O_RDONLY), 0o777)`),
			python(`import os; os.setxattr(os.environ["R"]+"/shared/file", "user.a", b"b")`),
			`chmod u+s note`, python(`import os; os.open("new", os.O_CREAT, 0o4755)`))
		for _, path := range []string{outside, shared} {
			if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || info.ModTime().Unix() == 1 {
				s.Errorf("%s was changed: %v, %v", path, info, err)
			}
		}
	})
}

func TestGrantedFolders(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.write("read/file", "r")
		s.write("write/file", "w")
		s.write("outer/inner/file", "i")
		s.must(os.Symlink("write", s.path("alias")))
		s.Grants.Folders = []Folder{{s.path("read") + "/", false}, {s.path("alias"), true}, {s.path("outer/inner"), false}, {s.path("outer"), true}}
		s.prints(`echo 2 >> $R/alias/file; touch $R/alias/new; cat $R/read/file $R/outer/inner/file $R/write/file`, "riw2")
		s.refuses(`echo x > $R/read/file`, `touch $R/read/new`, `echo x > $R/outer/inner/file`, `ln $R/read/file hard`)
	})
}

func TestHiddenPathsStayHiddenInsideAGrant(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.write("etc/reins/other", "a")
		s.write("project/file", "b")
		s.must(os.Symlink("data", s.path("shortcut")))
		for _, writable := range []bool{false, true} {
			s.Grants.Folders = []Folder{{s.root, writable}}
			s.prints(`cat $R/etc/reins/other $R/project/file note; touch note; ls $R/etc`, "aboursreins")
			s.refuses(`cat $R/data/reins.db`, `cat $R/shortcut/reins.db`, `cat ../theirs/note`, `ls .. | grep theirs`, `touch $R/data/new`,
				`cat $R/etc/reins/reins.toml`, `echo x > $R/etc/reins/reins.toml`, `rm $R/etc/reins/reins.toml`,
				`mv $R/etc/reins $R/etc/moved`, `mv $R/etc $R/moved`, `mv $R/data $R/moved`)
		}
		s.prints(`touch $R/project/new`, "")
	})
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.box.hidden = append(s.box.hidden, s.path("project/absent.toml"))
		s.write("project/file", "")
		grant := func(path string) func(*Command) {
			return func(c *Command) { c.Grants.Folders = []Folder{{path, true}} }
		}
		for cause, spoil := range map[string]func(*Command){
			"NUL":               func(c *Command) { c.Line = "a\x00b" },
			"write it to":       func(c *Command) { c.Line = strings.Repeat("#", LongestLine+1) },
			"negative":          func(c *Command) { c.MemoryMB = -1 },
			"NAME=value":        func(c *Command) { c.Grants.Env = []string{secret} },
			"absolute":          func(c *Command) { c.Workspace = "here" },
			"no such file":      grant(s.path("absent")),
			"never see":         grant(s.path("data/workspaces")),
			"narrower":          grant("/"),
			"create or replace": grant(s.path("project")),
		} {
			c := s.command("true")
			spoil(&c)
			if _, err := s.box.Run(s.Context(), c); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), secret) {
				s.Errorf("got %v, want %q", err, cause)
			}
		}
		s.prints(strings.Repeat("#", LongestLine), "")
	})
}

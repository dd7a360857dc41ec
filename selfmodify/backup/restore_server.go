package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/configs"
	"reins/internal/datadir"
	"reins/internal/store"
	"reins/selfmodify/settings"
)

const (
	// ToSQLite stands in place of a server's URL.
	ToSQLite = "sqlite"
	// serverMark is an empty file in a backup that was made of a server.
	serverMark = "made-of-postgresql"
)

func (r *Restore) editorOf(path string) settings.Editor {
	return settings.Editor{Source: configs.Source{Path: path, Data: filepath.Dir(path), Channels: r.Channels}}
}

// target is the server that the bot will use after the restore, and so the only place where the data may go. Its URL is empty for SQLite.
func (r *Restore) target(staged string) (server store.Server, err error) {
	restored, wasOnServer := filepath.Join(staged, datadir.Settings), os.Remove(filepath.Join(staged, serverMark)) == nil
	if r.To != "" {
		if !strings.EqualFold(r.To, ToSQLite) {
			server, err = ServerAt(r.To)
		}
		if named, unread := r.editorOf(restored).DatabaseURL(); err != nil || unread == nil && named == server.URL {
			return server, err
		}
		r.report = append(r.report, "database.url in reins.toml now says what --to did.")
		return server, r.editorOf(restored).Save([]settings.Edit{settings.Text("database.url", server.URL)})
	}
	const advice = "say where the data should go, with --to URL or --to " + ToSQLite
	if server.URL, err = r.editorOf(cmp.Or(r.Config, restored)).DatabaseURL(); err != nil {
		return server, fmt.Errorf("%w\n%s", err, advice)
	} else if server.URL != "" || r.Config != "" {
		return server, nil
	}
	if present, unread := r.editorOf(filepath.Join(r.Dir, datadir.Settings)).DatabaseURL(); wasOnServer || present != "" || unread != nil {
		err = errors.New("this bot has used PostgreSQL, but the backup's settings name no server; " + advice)
	}
	return server, err
}

// installWith leaves no SQLite file behind, which nothing would read and erasing would miss.
func (r *Restore) installWith(ctx context.Context, server store.Server, staged string) error {
	r.report = append(r.report, "The data is in PostgreSQL now. Give every other node the same database.url before you start it.")
	err := withScratch(r.Dir, func(data string) error {
		names, err := dataIn(staged)
		for _, name := range names {
			if store.IsDatabase(name) || name == datadir.Workspaces {
				err = cmp.Or(err, os.Rename(filepath.Join(staged, name), filepath.Join(data, name)))
			}
		}
		if err != nil {
			return err
		}
		m := &Move{Server: server, Progress: r.Progress, Log: r.Log}
		return m.from(ctx, data, filepath.Join(data, datadir.Workspaces), func() error { return r.install(staged) })
	})
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%w\na restore never overwrites a server's data, which other nodes may be using: make a new database with `createdb` and name it with --to URL, or use --to %s", err, ToSQLite)
	}
	return err
}

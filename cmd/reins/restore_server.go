package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/configs"
	"reins/internal/store"
	"reins/selfmodify/settings"
)

const (
	toSQLite = "sqlite"
	// serverMark is an empty file in a backup that was made of a server.
	serverMark = "made-of-postgresql"
)

func editorOf(path string) settings.Editor {
	return settings.Editor{Source: configs.Source{Path: path, Data: filepath.Dir(path)}}
}

// databaseIn takes settings that cannot be read for SQLite's, unless they show a sign of a server.
func databaseIn(path string) (url string, _ error) {
	s, err := editorOf(path).Preview(nil, 0, "database")
	if text, _ := configs.ReadText(path); err != nil && (bytes.Contains(text, []byte("postgres")) || strings.Contains(err.Error(), "database")) {
		return "", err
	}
	return s.Database.URL, nil
}

// target is the server that the bot will use after the restore, and so the only place where the data may go. Its URL is empty for SQLite.
func (r *restore) target(staged string) (server store.Server, err error) {
	restored, wasOnServer := filepath.Join(staged, "reins.toml"), os.Remove(filepath.Join(staged, serverMark)) == nil
	if r.to != "" {
		if !strings.EqualFold(r.to, toSQLite) {
			server, err = serverAt(r.to)
		}
		if named, unread := databaseIn(restored); err != nil || unread == nil && named == server.URL {
			return server, err
		}
		r.report = append(r.report, "database.url in reins.toml now says what --to did.")
		return server, editorOf(restored).Save([]settings.Edit{settings.Text("database.url", server.URL)})
	}
	const advice = "say where the data should go, with --to URL or --to " + toSQLite
	if server.URL, err = databaseIn(cmp.Or(r.config, restored)); err != nil {
		return server, fmt.Errorf("%w\n%s", err, advice)
	} else if server.URL != "" || r.config != "" {
		return server, nil
	}
	if present, unread := databaseIn(filepath.Join(r.dir, "reins.toml")); wasOnServer || present != "" || unread != nil {
		err = errors.New("this bot has used PostgreSQL, but the backup's settings name no server; " + advice)
	}
	return server, err
}

// installWith leaves no SQLite file behind, which nothing would read and erasing would miss.
func (r *restore) installWith(ctx context.Context, server store.Server, staged string) error {
	r.report = append(r.report, "The data is in PostgreSQL now. Give every other node the same database.url before you start it.")
	err := withScratch(r.dir, func(data string) error {
		names, err := dataIn(staged)
		for _, name := range names {
			if store.IsDatabase(name) || name == workspacesFolder {
				err = cmp.Or(err, os.Rename(filepath.Join(staged, name), filepath.Join(data, name)))
			}
		}
		if err != nil {
			return err
		}
		m := &move{server: server, progress: r.progress, log: r.log}
		return m.from(ctx, data, filepath.Join(data, workspacesFolder), func() error { return r.install(staged) })
	})
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%w\na restore never overwrites a server's data, which other nodes may be using: make a new database with `createdb` and name it with --to URL, or use --to %s", err, toSQLite)
	}
	return err
}

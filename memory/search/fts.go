package search

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

// This file is all that knows FTS5 and PostgreSQL's text search. Each is asked
// only which messages hold a term, and neither's parser or ranking has a say.

// A place is a message's second and id in one number. So a term's list is in
// order of time, and a period is a range of it.
type place int64

const (
	idBits    = 31
	largestID = 1<<idBits - 1
	lastPlace = place(math.MaxInt64)
)

func placeOf(at time.Time, id int64) place {
	return place(min(max(at.Unix(), 0), math.MaxUint32)<<idBits | id)
}

func (p place) id() int64 { return int64(p) & largestID }

func (p place) add(d time.Duration) place { return p + place(d/time.Second)<<idBits }

// A scope begins each of a chat's terms, so no two chats share a list.
type scope string

func scopeOf(in chat.ID) scope { return scope(digest(string(in))) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10])[:12])
}

// anyone is a term of every message. No text yields it, since § is punctuation.
const anyone = "§"

func saidBy(sender chat.UserID) string { return anyone + digest(string(sender)) }

func termsOf(sender chat.UserID, text string) []string {
	terms := []string{anyone, saidBy(sender)}
	for t := range tokens(fold(text)) {
		terms = append(terms, t.term())
	}
	return terms
}

// A document is a message's terms, as the index takes them. The store would
// search a plain string for secrets, which the text has lost already.
type document string

func insertDocuments(tx *store.Tx, entries []entry) (err error) {
	for i := 0; i < len(entries) && err == nil; i++ {
		e := entries[i]
		if i == 0 || i == len(entries)-1 {
			err = limitPending(tx, i < len(entries)-1)
		}
		err = cmp.Or(err, scopeOf(e.chat).insert(tx, e.place(), termsOf(e.Sender, e.Text)))
	}
	return err
}

// limitPending bounds the terms that PostgreSQL holds back from its index. It
// files many at once far faster than few, but each look-up reads all that are held back.
func limitPending(tx *store.Tx, moreFollow bool) error {
	switch {
	case tx.Dialect() == store.SQLite:
		return nil
	case moreFollow:
		return cmp.Or(allowMemory(tx), tx.Exec(`SET LOCAL gin_pending_list_limit = '32MB'`))
	}
	return tx.Exec(`SET LOCAL gin_pending_list_limit = '256kB'`)
}

// allowMemory lets PostgreSQL note each match among millions of messages. With
// less it would note only their pages, and make the vector of each row there again.
func allowMemory(tx *store.Tx) error {
	if tx.Dialect() == store.SQLite {
		return nil
	}
	return tx.Exec(`SET LOCAL work_mem = '64MB'`)
}

// termsInPart keeps a row's vector under PostgreSQL's limit of 1 MiB, however long its words are.
const termsInPart = 10_000

func (s scope) insert(tx *store.Tx, at place, terms []string) (err error) {
	if tx.Dialect() == store.SQLite {
		return tx.Exec(`INSERT INTO search_terms (rowid, terms) VALUES ($1, $2)`, int64(at), document(string(s)+strings.Join(terms, " "+string(s))))
	}
	slices.Sort(terms)
	for i, part := range slices.Collect(slices.Chunk(slices.Compact(terms), termsInPart)) {
		err = cmp.Or(err, tx.Exec(`INSERT INTO search_terms (rowid, part, scope, terms) VALUES ($1, $2, $3, $4)`, int64(at), i, s, document(strings.Join(part, " "))))
	}
	return err
}

func hasDocument(tx *store.Tx, at place) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM search_terms WHERE rowid = $1`, int64(at))
}

func deleteDocument(tx *store.Tx, at place) error {
	return tx.Exec(`DELETE FROM search_terms WHERE rowid = $1`, int64(at))
}

// pagesAtOnce is how much of the index one step of a compaction writes.
const pagesAtOnce = 200

// Compaction rewrites the index without the terms of dropped messages. Call the
// step that it returns until that is done. Other writes may come in between.
// On PostgreSQL it does nothing, since the server's vacuum frees their space.
func Compaction() func(*store.Tx) (done bool, err error) { return compaction(pagesAtOnce) }

func compaction(pages int) func(*store.Tx) (bool, error) {
	begun := false
	return func(tx *store.Tx) (bool, error) {
		if tx.Dialect() == store.PostgreSQL {
			return true, nil
		}
		if begun {
			before, _, err := store.One(tx, store.Value[int64], `SELECT total_changes()`)
			err = cmp.Or(err, merge(tx, pages))
			after, _, failed := store.One(tx, store.Value[int64], `SELECT total_changes()`)
			return after-before < 2, cmp.Or(err, failed) // the command itself counts as one
		}
		tx.AfterCommit(func() { begun = true })
		// FTS5 leaves a merge unfinished if newer segments outnumber its inputs and
		// are too few to be merged themselves. So any two are merged, and a row that
		// is no message's makes sure of two inputs.
		return false, cmp.Or(tx.Exec(`INSERT INTO search_terms (search_terms, rank) VALUES ('usermerge', 2)`),
			scope("").insert(tx, 0, []string{anyone}), merge(tx, -pages), deleteDocument(tx, 0))
	}
}

// merge begins to merge all segments if pages is negative, and otherwise goes on.
func merge(tx *store.Tx, pages int) error {
	return tx.Exec(`INSERT INTO search_terms (search_terms, rank) VALUES ('merge', $1)`, pages)
}

// match is the expression for any of the terms. A term holds no ASCII
// punctuation, but for a final * that makes it a prefix.
func (s scope) match(tx *store.Tx, terms []string) string {
	quote, quoted := tx.Either(`"`, `'`), make([]string, len(terms))
	for i, term := range terms {
		stem, prefix := strings.CutSuffix(term, "*")
		if quoted[i] = quote + string(s) + stem + quote; prefix {
			quoted[i] += tx.Either("*", ":*")
		}
	}
	return strings.Join(quoted, tx.Either(" OR ", " | "))
}

// places is a list of messages, oldest first.
type places []place

const (
	ftsJoined  = `SELECT COALESCE(group_concat(rowid), '') FROM `
	ftsMatches = `search_terms WHERE search_terms MATCH $1 `
	ginJoined  = `SELECT COALESCE(string_agg(CAST(rowid AS TEXT), ','), '') FROM `
	ginMatches = `search_terms WHERE search_vector(scope, terms) @@ (SELECT CAST($1 AS TSQUERY)) `
)

// all lists the messages that hold any of the terms.
func (s scope) all(tx *store.Tx, terms ...string) (places, error) {
	return readPlaces(tx, tx.Either(ftsJoined+ftsMatches, ginJoined+ginMatches), s.match(tx, terms))
}

// some is all, but stops at a count.
func (s scope) some(tx *store.Tx, most int, terms ...string) (places, error) {
	// SQLite would plan the query again for each value of a bare LIMIT $2.
	return readPlaces(tx, tx.Either(
		ftsJoined+`(SELECT rowid FROM `+ftsMatches+`LIMIT $2 + 0)`,
		ginJoined+`(SELECT rowid FROM `+ginMatches+`LIMIT $2) AS found`), s.match(tx, terms), most)
}

// newest lists the newest messages of a span that hold any of the terms.
func (s scope) newest(tx *store.Tx, within span, most int, terms ...string) (places, error) {
	// With a bare rowid, PostgreSQL might walk through every chat's messages in order of time.
	return readPlaces(tx, tx.Either(
		ftsJoined+`(SELECT rowid FROM `+ftsMatches+`AND rowid >= $2 AND rowid < $3 ORDER BY rowid DESC LIMIT $4 + 0)`,
		ginJoined+`(SELECT rowid FROM `+ginMatches+`AND rowid + 0 >= $2 AND rowid + 0 < $3 ORDER BY rowid + 0 DESC LIMIT $4) AS found`),
		s.match(tx, terms), int64(within.from), int64(within.to), most)
}

// readPlaces reads them from one value, which costs far less than a row for each.
func readPlaces(tx *store.Tx, query string, args ...any) (places, error) {
	joined, _, err := store.One(tx, store.Value[string], query, args...)
	if err != nil || joined == "" {
		return nil, err
	}
	list := make(places, 0, strings.Count(joined, ",")+1)
	for number := range strings.SplitSeq(joined, ",") {
		p, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, err
		}
		list = append(list, place(p))
	}
	slices.Sort(list)
	return slices.Compact(list), nil // several parts of a document may match
}

func (list places) has(p place) bool {
	_, found := slices.BinarySearch(list, p)
	return found
}

func (list places) within(s span) places {
	from, _ := slices.BinarySearch(list, s.from)
	to, _ := slices.BinarySearch(list, s.to)
	return list[from:max(from, to)]
}

// A span is the places from one up to, and without, another.
type span struct{ from, to place }

func spanOf(from, to time.Time) span {
	s := span{placeOf(from, 0), lastPlace}
	if !to.IsZero() {
		s.to = placeOf(to.Add(time.Second-1), 0)
	}
	return s
}

func (s span) overlap(other span) span { return span{max(s.from, other.from), min(s.to, other.to)} }

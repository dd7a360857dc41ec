package store

import "context"

// Warm opens a SQLite reader, which takes half a millisecond, ahead of the first read.
func (db *DB) Warm(ctx context.Context) {
	_ = db.Read(ctx, func(*Tx) error { return nil }) // that read reports any trouble
}

// DropCaches frees the pages that SQLite's connections keep. It passes over any that is in use.
func (db *DB) DropCaches() {
	db.readers.eachFree(dropCache)
	select {
	case db.writer.resting <- struct{}{}:
	default:
	}
}

func dropCache(s session) {
	if caching, ok := s.(interface{ dropCache() }); ok {
		caching.dropCache()
	}
}

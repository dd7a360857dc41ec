package store

// DropCaches frees the pages that SQLite's connections keep. It passes over any that is in use.
func (db *DB) DropCaches() {
	if db.backend.dialect() != SQLite {
		return
	}
	for range cap(db.readers) {
		select {
		case s, open := <-db.readers:
			if open {
				dropCache(s)
				db.readers <- s
			}
		default:
		}
	}
	select {
	case db.writer.resting <- struct{}{}:
	default:
	}
}

func dropCache(s session) { _ = s.exec("PRAGMA shrink_memory") } // the next real statement reports any trouble

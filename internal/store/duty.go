package store

// TakeDuty reports whether this seat has a duty that only one may have, and
// takes it if nobody has. In a folder of its own, there is nobody else.
func (s *Seat) TakeDuty(tx *Tx, name string) (bool, error) {
	if s.term == nil {
		return true, nil
	}
	if err := tx.Exec(`INSERT INTO duties (name, holder) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, s.Holder); err != nil {
		return false, err
	}
	return s.HasDuty(tx, name)
}

// HasDuty is for a shared database, as SeizeDuty is.
func (s *Seat) HasDuty(tx *Tx, name string) (bool, error) {
	return Exists(tx, `SELECT 1 FROM duties WHERE name = $1 AND holder = $2`, name, s.Holder)
}

// SeizeDuty takes a duty from a live process, which may go on with it for a moment.
func (s *Seat) SeizeDuty(tx *Tx, name string) error {
	tx.Wake(SeatsTopic)
	return tx.Exec(`UPDATE duties SET holder = $2 WHERE name = $1 AND holder <> $2`, name, s.Holder)
}

package store

// NextNumber takes the next of the numbers by which people refer to things.
func NextNumber(tx *Tx) (int64, error) {
	number, _, err := One(tx, Value[int64], `UPDATE numbers SET last = last + 1 RETURNING last`)
	return number, err
}

// SkipNumbers leaves at least a thousand numbers unused, and goes on after a round one.
func SkipNumbers(tx *Tx) error {
	return tx.Exec(`UPDATE numbers SET last = (last / 1000 + 2) * 1000`)
}

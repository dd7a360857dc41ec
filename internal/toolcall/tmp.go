package toolcall

// Load is temporary.
const Load Effect = "load"

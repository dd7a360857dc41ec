package history

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"io"
)

const (
	largestExportFile = 256 << 20 // one day of one channel, or one list
	largestElement    = 16 << 20  // a channel's entry lists all its members
)

// rationed keeps a json.Decoder, which holds a whole element, from reading past an offset.
type rationed struct {
	from        io.Reader
	read, until int64
}

// Read fills p if it can, since the decoder goes over a run of blanks again after each read.
func (r *rationed) Read(p []byte) (n int, err error) {
	if r.read >= r.until {
		return 0, errors.New("one of its entries is larger than 16 MB")
	}
	for p = p[:min(int64(len(p)), r.until-r.read)]; n < len(p) && err == nil; {
		var more int
		more, err = r.from.Read(p[n:])
		n += more
	}
	r.read += int64(n)
	return n, err
}

// eachElement decodes a JSON array without holding it. An element of the wrong
// shape is given to use with its error.
func eachElement[T any](file *zip.File, use func(T, error) error) error {
	if file.UncompressedSize64 > largestExportFile {
		return errors.New("it is larger than 256 MB")
	}
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	ration := &rationed{from: withoutMark(r), until: largestElement}
	in := json.NewDecoder(ration)
	if opening, err := in.Token(); err != nil || opening != json.Delim('[') {
		return errors.New("it is not a JSON list")
	}
	for in.More() {
		var element T
		err := in.Decode(&element)
		if _, wrongShape := errors.AsType[*json.UnmarshalTypeError](err); err == nil || wrongShape {
			err = use(element, err)
		}
		if err != nil {
			return err
		}
		ration.until = in.InputOffset() + largestElement
	}
	if _, err = in.Token(); err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
	}
	return err
}

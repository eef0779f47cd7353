// Package npy reads bags of features with npyio, and streams arrays out, which npyio cannot.
package npy

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npy/float16"
)

// headerSize has room for any shape, so that the header can be written last.
const headerSize = 128

// A Writer writes an array a row at a time.
type Writer[T float32 | float64] struct {
	file *os.File
	out  *bufio.Writer
}

// Create starts an array.
func Create[T float32 | float64](path string) (*Writer[T], error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &Writer[T]{file, bufio.NewWriterSize(io.NewOffsetWriter(file, headerSize), 1<<16)}, nil
}

// Append adds values.
func (w *Writer[T]) Append(values ...T) error {
	return binary.Write(w.out, binary.LittleEndian, values)
}

// Finish gives the array its shape, and closes the file.
func (w *Writer[T]) Finish(shape ...int) error {
	header := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (", binary.Size(T(0)))
	for _, side := range shape {
		header += fmt.Sprint(side, ", ")
	}
	_, err := w.file.WriteAt(fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerSize-10, headerSize-11, header+")}"), 0)
	return cmp.Or(err, w.out.Flush(), w.file.Close())
}

// Abandon closes the file, if Finish has not.
func (w *Writer[T]) Abandon() { w.file.Close() }

// Save writes a whole array.
func Save[T float32 | float64](path string, values []T, shape ...int) error {
	w, err := Create[T](path)
	if err != nil {
		return err
	}
	return cmp.Or(w.Append(values...), w.Finish(shape...))
}

// SavedRows reads some rows of a float32 array that this package wrote.
func SavedRows(path string, length int, rows []int) ([][]float32, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bag, size := make([][]float32, len(rows)), int64(4*length)
	for i, row := range rows {
		bag[i] = make([]float32, length)
		if err := binary.Read(io.NewSectionReader(file, headerSize+int64(row)*size, size), binary.LittleEndian, bag[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return bag, nil
}

// SavedValues reads all of an array that this package wrote.
func SavedValues[T float32 | float64](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data = data[min(headerSize, len(data)):]
	values := make([]T, len(data)/binary.Size(T(0)))
	_, err = binary.Decode(data, binary.LittleEndian, values)
	return values, err
}

// LooksWhole reports whether an array that this package wrote shows none of the usual
// damage: a lost header, a value that is not finite or is beyond 2⁴⁰, or a disk block of zeros.
func LooksWhole(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	in, block := bufio.NewReaderSize(file, 1<<16), make([]byte, 4096)
	header, _ := in.Peek(headerSize)
	width, huge := 4, math.Float32bits(1<<40)
	if bytes.Contains(header, []byte("'<f8'")) {
		width, huge = 8, uint32(math.Float64bits(1<<40)>>32)
	}
	if len(header) < headerSize || !bytes.HasPrefix(header, []byte("\x93NUMPY")) {
		return false
	}
	for start := headerSize; ; start = 0 {
		n, err := io.ReadFull(in, block)
		values := block[start:n]
		for i := width; i <= len(values); i += width {
			if binary.LittleEndian.Uint32(values[i-4:])&^(1<<31) > huge { // the last word holds the sign and the exponent
				return false
			}
		}
		// A short last block may well hold only zeros.
		if len(bytes.TrimLeft(values, "\x00")) == 0 && (start > 0 || n > 256) {
			return false
		} else if err != nil {
			return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

// MaxBytes is the largest file that [ReadBag] takes: an hour of 4,096 features at 30 a second.
const MaxBytes = 2 << 30

// ReadBag reads floats of shape (samples, features), or (features,) for one sample.
func ReadBag(path string) (bag [][]float32, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > MaxBytes {
		return nil, cmp.Or(err, errors.New("too large: the limit is 2 GiB"))
	}
	// npyio panics on some malformed headers.
	defer func() {
		if recover() != nil {
			bag, err = nil, errors.New("not a valid .npy file")
		}
	}()
	reader, err := npyio.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("not a .npy file: %w", err)
	}
	described := reader.Header.Descr
	shape := append([]int{1}, described.Shape...)
	width := map[string]float64{"f2": 2, "f4": 4, "f8": 8}[strings.Trim(described.Type, `'"<>=`)]
	if len(shape) < 2 || len(shape) > 3 || slices.Min(shape) < 1 || width == 0 {
		return nil, fmt.Errorf("it holds %s of shape %v, but a bag is floats of shape (samples, features)", described.Type, described.Shape)
	}
	rows, columns := shape[len(shape)-2], shape[len(shape)-1]
	var array npyio.Array
	if float64(rows)*float64(columns)*width > float64(info.Size()) || reader.Read(&array) != nil {
		return nil, errors.New("truncated: it is shorter than its shape")
	}
	var at func(i int) float32
	switch values := array.Data().(type) {
	case []float16.Num:
		at = func(i int) float32 { return values[i].Float32() }
	case []float32:
		at = func(i int) float32 { return values[i] }
	case []float64:
		at = func(i int) float32 { return float32(values[i]) }
	}
	down, across := columns, 1
	if described.Fortran {
		down, across = 1, rows
	}
	bag = slices.Collect(slices.Chunk(make([]float32, rows*columns), columns))
	for r, row := range bag {
		for c := range row {
			row[c] = at(r*down + c*across)
		}
	}
	return bag, nil
}

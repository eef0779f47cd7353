// Package onnx writes ONNX models. Field numbers are those of onnx.proto.
package onnx

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Writer adds to a model's graph. Protobuf merges the repeats of a message
// field, so each piece goes out as a graph of its own: no model is held in
// memory, and a Writer can also extend a model that was written by someone else.
type Writer struct{ out *bufio.Writer }

// Extend returns a Writer for w, which has just been given a whole model.
func Extend(w io.Writer) *Writer { return &Writer{bufio.NewWriter(w)} }

// Begin starts a model whose one input is a batch of float images of any size.
func Begin(out io.Writer, input string, channels int) *Writer {
	const irVersion, opset = 8, 17
	w := Extend(out)
	w.write(message{}.integer(1, irVersion).nested(8, message{}.integer(2, opset)).nested(8, message{}.text(1, contributedDomain).integer(2, 1)))
	var shape message
	for _, dimension := range []message{
		message{}.text(2, "batch"), message{}.integer(1, channels), message{}.text(2, "height"), message{}.text(2, "width"),
	} {
		shape = shape.nested(1, dimension)
	}
	tensorType := message{}.nested(1, message{}.integer(1, typeFloat).nested(2, shape))
	w.addToGraph(11, message{}.text(1, input).nested(2, tensorType))
	w.addToGraph(2, message("actionrec"))
	return w
}

// Output makes a tensor an output of the model.
func (w *Writer) Output(name string) { w.addToGraph(12, message{}.text(1, name)) }

// An Attribute is a setting of a node.
type Attribute struct{ encoded message }

// Int returns an attribute of one integer.
func Int(name string, value int) Attribute {
	return Attribute{message{}.text(1, name).integer(3, value).integer(20, 2)}
}

// Ints returns an attribute of several integers.
func Ints(name string, values ...int) Attribute {
	m := message{}.text(1, name).integer(20, 7)
	for _, value := range values {
		m = m.integer(8, value)
	}
	return Attribute{m}
}

// Contributed starts the name of an operator that is ONNX Runtime's own.
const (
	contributedDomain = "com.microsoft"
	Contributed       = contributedDomain + "."
)

// Node adds an operator, and returns the name of its output.
func (w *Writer) Node(op, output string, inputs []string, attributes ...Attribute) string {
	op, contributed := strings.CutPrefix(op, Contributed)
	node := message{}.text(2, output).text(3, output).text(4, op)
	if contributed {
		node = node.text(7, contributedDomain)
	}
	for _, input := range inputs {
		node = node.text(1, input)
	}
	for _, attribute := range attributes {
		node = node.nested(5, attribute.encoded)
	}
	w.addToGraph(1, node)
	return output
}

const (
	typeFloat = 1
	typeUint8 = 2
	typeInt8  = 3
	typeInt32 = 6
	// TypeInt64 is a value for the attribute of Cast.
	TypeInt64 = 7
)

// Constant adds a tensor, and returns its name. With no shape it is a scalar.
func Constant[T float32 | uint8 | int8 | int32 | int64](w *Writer, name string, values []T, shape ...int) string {
	kind := typeFloat
	switch any(values).(type) {
	case []uint8:
		kind = typeUint8
	case []int8:
		kind = typeInt8
	case []int32:
		kind = typeInt32
	case []int64:
		kind = TypeInt64
	}
	tensor := message{}.text(8, name).integer(2, kind)
	for _, size := range shape {
		tensor = tensor.integer(1, size)
	}
	tensor, _ = binary.Append(tensor.header(9, binary.Size(values)), binary.LittleEndian, values) // fails only for other types
	w.addToGraph(5, tensor)
	return name
}

// Flush finishes writing, and returns the first error that any write met.
func (w *Writer) Flush() error { return w.out.Flush() }

func (w *Writer) addToGraph(field protowire.Number, piece message) {
	inner := message{}.header(field, len(piece))
	w.write(append(message{}.header(7, len(inner)+len(piece)), inner...))
	w.write(piece)
}

func (w *Writer) write(m message) { _, _ = w.out.Write(m) } // Flush reports the error

type message []byte

func (m message) integer(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) header(field protowire.Number, size int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(size))
}

func (m message) text(field protowire.Number, value string) message {
	return append(m.header(field, len(value)), value...)
}

func (m message) nested(field protowire.Number, value message) message {
	return append(m.header(field, len(value)), value...)
}

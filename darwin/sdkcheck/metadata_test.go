package sdkcheck

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"go/constant"
	"math"
)

// The format is that of NativeScript's metadata generator: a header, then these
// sections. Numbers are little-endian. A reference is an offset into its
// section, and its top bit says that something more follows.
const (
	inStrings = iota
	inVariables
	inEnums
	inSignatures
	inFunctions
	inProtocols
	inClasses
	inStructs
	inUnions

	magic       = "NSMD\x01\x00"
	moreFollows = 1 << 31
	noReference = moreFollows - 1
)

// sdk is the decoded description. Signatures and structs are decoded on demand.
type sdk struct {
	data   []byte
	starts [inUnions + 1]int

	variables    map[string]ctype          // those with a symbol
	constants    map[string]constant.Value // those without, and members of unnamed enumerations
	members      map[string][]member       // of named enumerations, by shortened name
	functions    map[string]int            // to signatures
	classes      map[string]*class
	protocols    map[string]*class
	declarations map[string]string // see noteDeclarations
}

type member struct {
	enum  string
	value int64
}

// class is a class, its categories included, or a protocol.
type class struct {
	name    string
	parents []*class       // its protocols and its superclass
	methods map[string]int // "-selector" and "+selector" to signatures
}

// find returns the signature of a method that c declares or inherits.
func (c *class) find(method string) (int, bool) {
	if at, ok := c.methods[method]; ok {
		return at, true
	}
	for _, parent := range c.parents {
		if at, ok := parent.find(method); ok {
			return at, true
		}
	}
	return 0, false
}

type cursor struct {
	s  *sdk
	at int
}

func (s *sdk) open(section, offset int) *cursor { return &cursor{s, s.starts[section] + offset} }

func (c *cursor) take(n int) []byte {
	c.at += n
	return c.s.data[c.at-n : c.at]
}

func (c *cursor) byte() byte     { return c.take(1)[0] }
func (c *cursor) uint16() int    { return int(binary.LittleEndian.Uint16(c.take(2))) }
func (c *cursor) uint64() uint64 { return binary.LittleEndian.Uint64(c.take(8)) }

func (c *cursor) reference() (offset int, more bool) {
	n := binary.LittleEndian.Uint32(c.take(4))
	return int(n &^ moreFollows), n&moreFollows != 0
}

func (c *cursor) name() (name string, more bool) {
	offset, more := c.reference()
	if offset == noReference {
		return "", more
	}
	text := c.s.data[c.s.starts[inStrings]+offset:]
	return string(text[:bytes.IndexByte(text, 0)]), more
}

// each calls read for every record of a section. The last must end where the
// section does, which a misread format would hardly achieve.
func (s *sdk) each(section int, read func(c *cursor, offset int)) error {
	c := s.open(section, 0)
	for c.at < s.starts[section+1] {
		read(c, c.at-s.starts[section])
	}
	if c.at != s.starts[section+1] {
		return fmt.Errorf("section %d does not end with a record", section)
	}
	return nil
}

func decode(data []byte) (*sdk, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errors.New("it holds no metadata of version 1")
	}
	s := &sdk{
		data: data, variables: map[string]ctype{}, constants: map[string]constant.Value{}, members: map[string][]member{},
		functions: map[string]int{}, classes: map[string]*class{}, protocols: map[string]*class{},
	}
	header := &cursor{s, len(magic)}
	for section := inVariables; section <= inUnions; section++ {
		s.starts[section], _ = header.reference()
	}
	s.starts[inStrings] = header.at
	return s, errors.Join(s.each(inVariables, s.readVariable), s.each(inEnums, s.readEnum), s.each(inFunctions, s.readFunction), s.readClasses())
}

func (s *sdk) readVariable(c *cursor, _ int) {
	const symbol, integer, float = 0, 1, 2
	name, _ := c.name()
	switch c.byte() {
	case symbol:
		s.variables[name], _ = c.ctype()
	case integer:
		s.constants[name] = constant.MakeInt64(int64(c.uint64()))
	case float:
		s.constants[name] = constant.MakeFloat64(math.Float64frombits(c.uint64()))
	default: // a string, of which only four bytes were kept
		c.take(4)
		s.constants[name] = constant.MakeUnknown()
	}
}

func (s *sdk) readEnum(c *cursor, _ int) {
	enum, _ := c.name()
	for more := true; more; {
		var name string
		name, more = c.name()
		s.members[name] = append(s.members[name], member{enum, int64(c.uint64())})
	}
}

func (s *sdk) readFunction(c *cursor, _ int) {
	name, _ := c.name()
	s.functions[name], _ = c.reference()
}

func (s *sdk) readClasses() error {
	known := map[[2]int]*class{} // by section and offset, since a reference may point ahead
	at := func(section, offset int) *class {
		key := [2]int{section, offset}
		if known[key] == nil {
			known[key] = &class{methods: map[string]int{}}
		}
		return known[key]
	}
	adopt := func(c *cursor, into *class, more bool) {
		for more {
			var offset int
			offset, more = c.reference()
			into.parents = append(into.parents, at(inProtocols, offset))
		}
	}
	return errors.Join(
		s.each(inProtocols, func(c *cursor, offset int) {
			protocol, adopts := at(inProtocols, offset), false
			protocol.name, adopts = c.name()
			s.protocols[protocol.name] = protocol
			adopt(c, protocol, adopts)
			c.methods(protocol)
		}),
		s.each(inClasses, func(c *cursor, offset int) {
			class, adopts := at(inClasses, offset), false
			class.name, adopts = c.name()
			if atRunTime, _ := c.name(); atRunTime != "" {
				class.name = atRunTime
			}
			s.classes[class.name] = class
			adopt(c, class, adopts)
			super, hasMethods := c.reference()
			if super != noReference {
				class.parents = append(class.parents, at(inClasses, super))
			}
			if hasMethods {
				c.methods(class)
			}
		}))
}

// methods reads a list of methods and properties. A property counts as its getter and its setter.
func (c *cursor) methods(into *class) {
	const property, readOnly, static, next = 1, 2, 8, 128
	for more := true; more; {
		flags := c.byte()
		if flags == 0 {
			return
		}
		sign, count := "-", 1
		if flags&static != 0 {
			sign = "+"
		}
		if flags&property != 0 {
			c.name()
			if flags&readOnly == 0 {
				count = 2
			}
		}
		for range count {
			selector, _ := c.name()
			into.methods[sign+selector], _ = c.reference()
		}
		more = flags&next != 0
	}
}

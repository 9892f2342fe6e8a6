package app

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

// process returns a process's parent, and when it started.
func process(pid int) (parent int, started int64, err error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return 0, 0, err
	}
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // from the third: the name before may hold anything
	if len(fields) < 20 {
		return 0, 0, fmt.Errorf("process %d has gone", pid)
	}
	_, err = fmt.Sscan(string(fields[1])+" "+string(fields[19]), &parent, &started)
	return parent, started, err
}

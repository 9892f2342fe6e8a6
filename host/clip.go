package host

import "context"

// A FileClipboard is a Reader whose Clipboard gives only the name of a file that was copied.
type FileClipboard interface {
	// CopiedFile returns the path of the file on the clipboard; "" if there is none, or several.
	CopiedFile(ctx context.Context) (path string, err error)
}

// PathOr returns the path of the file that was copied, if the desktop knows of one, and otherwise the clipboard's text.
func PathOr(ctx context.Context, desktop Reader, text string) string {
	if files, ok := Ability[FileClipboard](desktop); ok {
		if path, err := files.CopiedFile(ctx); err == nil && path != "" {
			return path
		}
	}
	return text
}

package sdkcheck

// This file holds what the metadata leaves out. Nothing checks it, so keep it short.

// enumWidth returns the width of an enumeration in a C function. It matters most
// in a result: an AXError read as 64 bits is never negative.
func enumWidth(name string) kind {
	switch name {
	case "AXError", "AXValueType", "AXCopyMultipleAttributeOptions", "CFRunLoopRunResult", "CGError", "CGEventField",
		"CGEventSourceStateID", "CGEventTapLocation", "CGEventTapOptions", "CGEventTapPlacement", "CGEventType",
		"CGMouseButton", "CGScrollEventUnit", "CGWindowImageOption", "CGWindowListOption":
		return int32bit
	case "CFComparisonResult", "CFNumberType", "CFStringCompareFlags", "CFURLPathStyle", "CGEventFlags":
		return int64bit
	}
	return enum
}

// enumWords returns the words that an enumeration's members share and its name lacks.
func enumWords(name string) string {
	return map[string]string{
		"CGEventFlags":               "Mask",
		"NSAutoresizingMaskOptions":  "View",
		"NSLineBreakMode":            "By",
		"NSVisualEffectBlendingMode": "Window",
	}[name]
}

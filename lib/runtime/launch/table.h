// All that a GPU kernel is told beside its three pointers. This is C++, CUDA and OpenCL C at once;
// a long has 64 bits in each.
#ifndef CUBEPROBE_TABLE_H
#define CUBEPROBE_TABLE_H

// NOLINTBEGIN(modernize-*)
typedef struct {
  unsigned long offsets[3];  // Where each array starts in its buffer, in bytes.
  unsigned long scalars[14];
  unsigned long tile[2];  // `tile` and `fill` are set if the first array is a tensor map.
  unsigned long fill;
  unsigned int wide;  // Whether the metadata's numbers have 64 bits.
  unsigned int metadata[135];
} KernelTable;
// NOLINTEND(modernize-*)

#endif

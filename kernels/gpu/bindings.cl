// Reads a kernel's table: where its arrays start, and the metadata of
// lib/runtime/launch/metadata.hpp.

#define ARRAY(Type, pointer, index) ((GLOBAL Type*)((pointer) + table->offsets[index]))

DEVICE ulong metadata_number(TABLE table, uint at) {
  if (table->wide == 0) return table->metadata[at];
  return table->metadata[2 * at] | (ulong)table->metadata[2 * at + 1] << 32;
}
DEVICE uint rank_of(TABLE table, uint array) {
  return (uint)metadata_number(table, (uint)metadata_number(table, array));
}
DEVICE ulong extent_along(TABLE table, uint array, uint axis) {
  return metadata_number(table, (uint)metadata_number(table, array) + 3 + axis);
}
DEVICE ulong stride_along(TABLE table, uint array, uint axis) {
  return extent_along(table, array, rank_of(table, array) + axis);
}

/** Sort orders and Z-orders for rewritten files. Start with {@code SortOrder}. */
package dev.thaw.internal.write.order;

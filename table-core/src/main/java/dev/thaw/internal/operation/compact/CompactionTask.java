package dev.thaw.internal.operation.compact;

import java.io.Serializable;

/**
 * A part of a plan, which any process that has the table can carry out. It commits nothing.
 *
 * @param <R> what the commit needs to know of it
 */
public interface CompactionTask<R extends Serializable> extends Serializable {
  R run(LocalTaskRunner worker);
}

package dev.thaw.flink.common.internal;

/** Thaw's sink, as a source in the same job sees it. */
public interface TableWritingSink {
  /** Whether the table has a primary key, so that writing a change twice does no harm. */
  boolean hasKey();
}

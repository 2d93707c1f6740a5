package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.internal.operation.ingest.Flush;
import java.util.List;

/** The sink's committable: the flushes that one checkpoint commits, oldest first. */
public record PendingFlushes(List<Flush> flushes) {}

package dev.thaw.flink.source.internal.lookup;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.internal.operation.lookup.TableLookup;
import dev.thaw.internal.snapshot.archive.Recall;
import java.io.Serializable;
import java.util.Optional;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.functions.LookupFunction;

/** Everything that the tasks of a lookup join need, fixed when the job is built. */
public record LookupSetup(
    TableLoader loader,
    Recall recall,
    TableLookup.Plan plan,
    ProbeKeys keys,
    RowShape shape,
    OptionValues options)
    implements Serializable {

  /** {@code shuffled} says whether Flink may apply the partitioner. */
  public LookupFunction function(boolean shuffled) {
    return new ThawLookupFunction(this, shuffled);
  }

  public Optional<InputDataPartitioner> partitioner() {
    return plan.shareIds().isEmpty()
        ? Optional.empty()
        : Optional.of(new SlicePartitioner(plan, keys));
  }
}

package dev.thaw.internal.edit;

import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.condition.PartitionPruner;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.metadata.Layout;
import dev.thaw.internal.value.ValueRange;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.write.Partitioner;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Chooses rows by their values. */
public interface RowTest {
  /** What metadata alone says of a file's rows. */
  enum Verdict {
    NONE,
    SOME,
    ALL
  }

  Verdict onFile(ContentFile file, Layout layout);

  List<Integer> fieldIds();

  /** Which rows pass, in a batch of the given columns. */
  IntPredicate over(StructType columns, Batch batch);

  /** The rows that pass a condition. */
  record Passing(Condition condition) implements RowTest {
    @Override
    public Verdict onFile(ContentFile file, Layout layout) {
      PartitionSpec spec = layout.spec(file.partition().specId());
      if (!PartitionPruner.mightMatch(
              condition, spec, i -> ValueRange.only(file.partition().values().get(i)))
          || !condition.mightMatch(file.metrics()::range)) {
        return Verdict.NONE;
      }
      return condition.mustMatch(field -> certainRange(field, file, layout))
          ? Verdict.ALL
          : Verdict.SOME;
    }

    private static ValueRange certainRange(Field field, ContentFile file, Layout layout) {
      List<PartitionField> fields = layout.spec(file.partition().specId()).fields();
      for (int i = 0; i < fields.size(); i++) {
        if (fields.get(i).sourceId() == field.id()
            && fields.get(i).transform().kind() == Transform.Kind.IDENTITY) {
          return ValueRange.only(file.partition().values().get(i));
        }
      }
      // Writers disagree on whether the nulls of a struct count for its fields.
      return layout.schema().pathTo(field.id()).size() == 1
          ? file.metrics().range(field)
          : ValueRange.ANY;
    }

    @Override
    public List<Integer> fieldIds() {
      return condition.fieldIds();
    }

    @Override
    public IntPredicate over(StructType columns, Batch batch) {
      return condition.over(columns, batch);
    }
  }

  /** The rows that belong in these partitions of a spec, under whichever spec they lie. */
  record InPartitions(PartitionSpec spec, Set<List<@Nullable Object>> partitions)
      implements RowTest {
    @Override
    public Verdict onFile(ContentFile file, Layout layout) {
      if (partitions.isEmpty()) {
        return Verdict.NONE;
      } else if (!layout.spec(file.partition().specId()).fields().equals(spec.fields())) {
        return Verdict.SOME;
      }
      return partitions.contains(file.partition().values()) ? Verdict.ALL : Verdict.NONE;
    }

    @Override
    public List<Integer> fieldIds() {
      return spec.fields().stream()
          .filter(field -> field.transform().kind() != Transform.Kind.VOID)
          .map(PartitionField::sourceId)
          .toList();
    }

    @Override
    public IntPredicate over(StructType columns, Batch batch) {
      BitSet inside = new BitSet();
      new Partitioner(spec, columns)
          .split(batch)
          .forEach(
              (partition, rows) -> {
                if (partitions.contains(partition.values())) {
                  rows.intStream().forEach(inside::set);
                }
              });
      return inside::get;
    }
  }
}

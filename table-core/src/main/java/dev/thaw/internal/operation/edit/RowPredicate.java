package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.condition.PartitionPruner;
import dev.thaw.internal.data.value.TimePartitions;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.write.files.Partitioner;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Chooses rows by their values. */
public interface RowPredicate {
  /** How many of a file's rows match, judged from metadata alone. SOME also means unknown. */
  enum Verdict {
    NONE,
    SOME,
    ALL
  }

  Verdict onFile(ContentFile file, Layout layout);

  List<Integer> fieldIds();

  /** Which rows match, in a batch of the given columns. */
  IntPredicate over(StructType columns, Batch batch);

  /** Reads a file and returns the positions of the rows that match, deleted ones included. */
  default RoaringBitmap positionsIn(TableFiles files, ContentFile file) {
    StructType columns = Projections.plus(Types.struct(), fieldIds(), files.layout());
    RoaringBitmap candidates = TableFiles.allRows(file);
    RoaringBitmap passing = new RoaringBitmap();
    try (RowFileReader reader = files.open(file)) {
      if (this instanceof Passing byCondition) {
        reader.prune(candidates, byCondition.condition()::mightMatch);
        reader.pruneByBloomFilters(candidates, byCondition.condition());
      }
      IntIterator positions = candidates.getIntIterator();
      reader
          .read(columns, candidates)
          .drain(
              batch -> {
                IntPredicate passes = over(columns, batch);
                for (int row = 0; row < batch.size(); row++) {
                  int position = positions.next();
                  if (passes.test(row)) {
                    passing.add(position);
                  }
                }
              });
    }
    return passing;
  }

  /** The rows that match a condition. */
  record Passing(Condition condition) implements RowPredicate {
    @Override
    public Verdict onFile(ContentFile file, Layout layout) {
      PartitionSpec spec = layout.spec(file.partition().specId());
      if (!PartitionPruner.mightMatch(
              condition, spec, i -> ValueRange.only(file.partition().values().get(i)))
          || !condition.mightMatch(TableFiles.boundsOf(file, layout))) {
        return Verdict.NONE;
      }
      return condition.mustMatch(field -> certainRange(field, file, layout))
          ? Verdict.ALL
          : Verdict.SOME;
    }

    private static ValueRange certainRange(Field field, ContentFile file, Layout layout) {
      // Writers disagree on whether the nulls of a struct count for its fields.
      return layout.schema().pathTo(field.id()).size() == 1
              || TableFiles.constantsOf(file, layout).containsKey(field.id())
          ? TableFiles.boundsOf(file, layout).apply(field)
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

  /** The rows that belong in these partitions of a spec, whichever spec their files have. */
  record InPartitions(PartitionSpec spec, Set<List<@Nullable Object>> partitions)
      implements RowPredicate {
    @Override
    public Verdict onFile(ContentFile file, Layout layout) {
      if (partitions.isEmpty()) {
        return Verdict.NONE;
      }
      List<PartitionField> stored = layout.spec(file.partition().specId()).fields();
      List<@Nullable Object> values = new ArrayList<>();
      for (PartitionField field : spec.fields()) {
        int position = stored.indexOf(field);
        if (position < 0 || mayHoldOtherPartitions(file, position, field, layout)) {
          return Verdict.SOME;
        }
        values.add(file.partition().values().get(position));
      }
      return partitions.contains(values) ? Verdict.ALL : Verdict.NONE;
    }

    private static boolean mayHoldOtherPartitions(
        ContentFile file, int position, PartitionField field, Layout layout) {
      Object stored = file.partition().values().get(position);
      if (!TimePartitions.mayHoldMisplacedRows(field.transform(), stored)) {
        return false;
      }
      Field source = layout.schema().findField(field.sourceId()).orElse(null);
      if (source == null) {
        return true;
      }
      ValueRange range = file.metrics().range(source);
      return !Objects.equals(
              stored, Transforms.apply(field.transform(), source.type(), range.lower()))
          || !Objects.equals(
              stored, Transforms.apply(field.transform(), source.type(), range.upper()));
    }

    /** The same partitions, ignoring their bucket fields. */
    public InPartitions inAnyBucket() {
      int[] kept =
          IntStream.range(0, spec.fields().size())
              .filter(i -> spec.fields().get(i).transform().kind() != Transform.Kind.BUCKET)
              .toArray();
      return new InPartitions(
          new PartitionSpec(spec.id(), Arrays.stream(kept).mapToObj(spec.fields()::get).toList()),
          partitions.stream()
              .map(values -> Arrays.stream(kept).<@Nullable Object>mapToObj(values::get).toList())
              .collect(Collectors.toSet()));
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

package dev.thaw.flink.source.internal.downstream;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.SourceTransformationWrapper;
import org.apache.flink.streaming.api.transformations.StubTransformation;

/**
 * Stands for a source in a job, and reports what reads from it once the job is complete. A source
 * is added before the operators that follow it, in SQL and in DataStream alike. But Flink resolves
 * a {@link StubTransformation} by offering it every transformation of the finished job.
 *
 * <p>Neither this nor the stub becomes an operator, so the job's graph and operator ids stay as
 * they would be without them.
 */
public final class ObservedSource<T> extends SourceTransformationWrapper<T> {
  private final Transformation<T> source;
  private final Consumer<Downstream> listener;

  public ObservedSource(Transformation<T> source, Consumer<Downstream> listener) {
    super(source);
    this.source = source;
    this.listener = listener;
    setParallelism(source.getParallelism(), source.isParallelismConfigured());
  }

  /** What Flink translates in place of this. {@link #getInputs} still gives the source. */
  @Override
  public Transformation<T> getInput() {
    List<Transformation<?>> job = new ArrayList<>();
    return StubTransformation.create(
        source.getOutputType(),
        offered -> {
          job.add(offered);
          return offered.getId() == getId();
        },
        found -> {
          listener.accept(new JobOperators(job).after(source));
          return source;
        });
  }

  // The SQL planner sets these on whatever a connector returns, and means the source.

  @Override
  public void setName(String name) {
    source.setName(name);
  }

  @Override
  public void setDescription(String description) {
    source.setDescription(description);
  }

  @Override
  public void setUid(String uid) {
    source.setUid(uid);
  }
}

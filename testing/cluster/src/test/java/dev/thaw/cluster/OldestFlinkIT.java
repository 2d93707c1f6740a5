package dev.thaw.cluster;

class OldestFlinkIT extends ClusterContract {
  OldestFlinkIT() {
    super(Flink.OLDEST);
  }
}

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.thaw</groupId>
    <artifactId>thaw</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>thaw-flink-source</artifactId>
  <description>Reads a table as rows, or as an ordered changelog.</description>

  <dependencies>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-flink-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-common</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-runtime</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-table-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-flink-common</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-flink-sink</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

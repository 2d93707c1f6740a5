<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project: no parent, and only installed artifacts. It runs the examples of docs/java-api.md. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>own-project</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-flink-sink</artifactId>
      <version>@project.version@</version>
    </dependency>
    <dependency>
      <groupId>dev.thaw</groupId>
      <artifactId>thaw-flink-source</artifactId>
      <version>@project.version@</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>@flink.version@</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-runtime</artifactId>
      <version>@flink.version@</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>@project.basedir@/../flink-source/src/test/java/example</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>-classpath</argument>
            <classpath/>
            <argument>example.JavaExamples</argument>
            <argument>${project.build.directory}/warehouse</argument>
          </arguments>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

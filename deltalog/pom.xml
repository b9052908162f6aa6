<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.alluvium</groupId>
    <artifactId>alluvium</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>alluvium-deltalog</artifactId>
  <description>Delta's protocol: actions, snapshots, checkpoints, features, and claiming a version.</description>

  <dependencies>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-columnar</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.alluvium</groupId>
      <artifactId>alluvium-storage</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

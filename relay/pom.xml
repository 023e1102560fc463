<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.culvert</groupId>
    <artifactId>culvert</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>culvert-relay</artifactId>
  <description>Joins a worker's tunnel to an agent's.</description>

  <dependencies>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.culvert</groupId>
      <artifactId>culvert-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

package dev.culvert.server.console.overview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.server.console.parts.State;
import dev.culvert.store.resources.ResourceKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class GraphTest {
  @Property(tries = 100, seed = "8")
  void everyNodeIsDrawnApartFromTheOthersAndRightOfItsInputs(@ForAll long seed) {
    Pipeline pipeline = random(new Random(seed));
    Graph graph = Graph.of(pipeline);
    Map<String, Graph.Box> boxes =
        graph.boxes().stream().collect(Collectors.toMap(box -> box.node().rid(), box -> box));

    assertThat(boxes).hasSameSizeAs(pipeline.nodes());
    pipeline
        .edges()
        .forEach(
            edge ->
                assertThat(boxes.get(edge.from()).x() + Graph.BOX_WIDTH)
                    .isLessThan(boxes.get(edge.to()).x()));
    for (Graph.Box box : graph.boxes()) {
      assertThat(box.y()).isBetween(0, graph.height() - Graph.BOX_HEIGHT);
      assertThat(graph.boxes())
          .filteredOn(
              other -> other.x() == box.x() && Math.abs(other.y() - box.y()) < Graph.BOX_HEIGHT)
          .containsExactly(box);
    }
  }

  @Test
  void ofThousandsThoseInTroubleAreDrawn() {
    List<Node> nodes =
        IntStream.range(0, 5_000)
            .mapToObj(
                n ->
                    new Node(
                        "r" + n,
                        ResourceKind.IMPORT,
                        "t" + n,
                        n == 4_321 ? State.FAILED : State.SUCCEEDED))
            .toList();
    assertThat(new Pipeline(nodes, Set.of()).foremost(12).nodes())
        .hasSize(12)
        .contains(nodes.get(4_321));
  }

  @Test
  void aNodesLineageLeavesOutItsSiblings() {
    List<Node> nodes =
        Stream.of("erp", "a", "b", "type")
            .map(name -> new Node(name, ResourceKind.IMPORT, name, State.READY))
            .toList();
    Set<Pipeline.Edge> edges =
        Set.of(
            new Pipeline.Edge("erp", "a"),
            new Pipeline.Edge("erp", "b"),
            new Pipeline.Edge("a", "type"));
    assertThat(new Pipeline(nodes, edges).around("a").nodes())
        .map(Node::name)
        .containsExactly("erp", "a", "type");
  }

  private static Pipeline random(Random random) {
    List<Node> nodes = new ArrayList<>();
    Set<Pipeline.Edge> edges = new HashSet<>();
    for (int n = random.nextInt(30); n > 0; n--) {
      String rid = "r" + n;
      nodes.stream()
          .filter(earlier -> random.nextInt(8) == 0)
          .forEach(earlier -> edges.add(new Pipeline.Edge(earlier.rid(), rid)));
      nodes.add(
          new Node(
              rid,
              ResourceKind.values()[random.nextInt(ResourceKind.values().length)],
              rid,
              State.READY));
    }
    return new Pipeline(nodes, edges);
  }
}

package dev.culvert.packaging.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.Image;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/**
 * A page of the manual. Its {@code sh} blocks are run, and its {@code text} blocks are only shown.
 * Three comments, which readers do not see, say the rest:
 *
 * <ul>
 *   <li>{@code <!-- run: SHELL -->} does what the prose tells the reader to do, or checks what it
 *       promises. {@code reader.sh} has the functions that it may call.
 *   <li>{@code <!-- into: SHELL -->} is given the next block, such as a definition, as its input.
 *   <li>{@code <!-- not run: REASON -->} excuses the next block.
 * </ul>
 */
record Page(Path file, String text, Node document) {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  static final Path CONTRIBUTING = CHECKOUT.resolve("CONTRIBUTING.md");

  private static final Pattern COMMENT =
      Pattern.compile("(?s)<!--\\s*(run|into|not run):\\s*(\\S.*?)\\s*-->\\s*");
  private static final Parser PARSER =
      Parser.builder()
          .extensions(List.of(TablesExtension.create()))
          .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
          .build();

  enum Kind {
    SHOWN,
    HIDDEN,
    NOT_RUN,
    /** The text says what is wrong with the markup. */
    FAULTY
  }

  record Step(Kind kind, int line, String text) {}

  static Page read(Path file) throws IOException {
    return of(file, Files.readString(file));
  }

  static Page of(Path file, String text) {
    return new Page(file, text, PARSER.parse(text));
  }

  static List<Page> all() throws IOException {
    List<Page> pages =
        new ArrayList<>(List.of(read(CHECKOUT.resolve("README.md")), read(CONTRIBUTING)));
    try (Stream<Path> files = Files.walk(CHECKOUT.resolve("docs"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".md")).sorted().toList()) {
        pages.add(read(file));
      }
    }
    return pages;
  }

  /** All, or those whose names hold what {@code -Dpage} gives. */
  static List<Page> chosen() throws IOException {
    Pattern wanted = Pattern.compile(System.getProperty("page", ""));
    return all().stream().filter(page -> wanted.matcher(page.toString()).find()).toList();
  }

  List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    for (Node node : below(document).toList()) {
      if (node instanceof FencedCodeBlock block) {
        addBlock(block, steps);
      } else if (node instanceof IndentedCodeBlock) {
        steps.add(new Step(Kind.FAULTY, line(node), "an indented block: fence it"));
      } else if (node instanceof HtmlBlock html) {
        Matcher comment = COMMENT.matcher(html.getLiteral().strip());
        if (comment.matches() && comment.group(1).equals("run")) {
          steps.add(new Step(Kind.HIDDEN, line(node), comment.group(2)));
        } else if (comment.matches() && !(node.getNext() instanceof FencedCodeBlock)) {
          steps.add(new Step(Kind.FAULTY, line(node), "no block follows this comment"));
        }
      }
    }
    return steps;
  }

  private static void addBlock(FencedCodeBlock block, List<Step> steps) {
    String above = block.getPrevious() instanceof HtmlBlock html ? html.getLiteral().strip() : "";
    Matcher comment = COMMENT.matcher(above);
    String mark = comment.matches() ? comment.group(1) : "";
    if (mark.equals("not run")) {
      steps.add(new Step(Kind.NOT_RUN, line(block), block.getLiteral()));
    } else if (mark.equals("into")) {
      String piped = "{\n%s\n} <<'END OF BLOCK'\n%sEND OF BLOCK";
      steps.add(
          new Step(Kind.SHOWN, line(block), piped.formatted(comment.group(2), block.getLiteral())));
    } else if (block.getInfo().equals("sh")) {
      steps.add(new Step(Kind.SHOWN, line(block), block.getLiteral()));
    } else if (!block.getInfo().equals("text")) {
      String advice = "make it sh or text, or put <!-- into: SHELL --> or <!-- not run: REASON -->";
      steps.add(new Step(Kind.FAULTY, line(block), "nothing runs this block: " + advice));
    }
  }

  /** The steps that are run. */
  List<Step> script() {
    return steps().stream()
        .filter(step -> step.kind() == Kind.SHOWN || step.kind() == Kind.HIDDEN)
        .toList();
  }

  List<Code> codeSpans() {
    return below(document).filter(Code.class::isInstance).map(Code.class::cast).toList();
  }

  /** Where its links and images lead. */
  List<String> destinations() {
    List<String> found = new ArrayList<>();
    for (Node node : below(document).toList()) {
      if (node instanceof Link link) {
        found.add(link.getDestination());
      } else if (node instanceof Image image) {
        found.add(image.getDestination());
      }
    }
    return found;
  }

  List<String> anchors() {
    IdGenerator ids = IdGenerator.builder().build();
    return below(document)
        .filter(Heading.class::isInstance)
        .map(heading -> below(heading).map(Page::words).collect(Collectors.joining()))
        // The generator would fold the case by this JVM's locale.
        .map(title -> ids.generateId(title.toLowerCase(Locale.ROOT)))
        .toList();
  }

  static int line(Node node) {
    return node.getSourceSpans().get(0).getLineIndex() + 1;
  }

  private static String words(Node node) {
    if (node instanceof Code code) {
      return code.getLiteral();
    }
    return node instanceof Text plain ? plain.getLiteral() : "";
  }

  private static Stream<Node> below(Node parent) {
    return Stream.iterate(parent.getFirstChild(), child -> child != null, Node::getNext)
        .flatMap(child -> Stream.concat(Stream.of(child), below(child)));
  }

  @Override
  public String toString() {
    return CHECKOUT.relativize(file).toString();
  }
}

# Turns Maven's bill of a module's dependencies into that of the files which are really shipped.
# The input is sha256sum's list of those files. One that no component accounts for is an error.

def classifier: .purl | capture("classifier=(?<name>[^&]+)").name;

# The agent's native libraries are shipped unpacked.
def owns($path):
  ($path | sub(".*/"; "")) as $file
  | if .name == "OpenJDK" then $path | startswith("runtime/")
    elif ."bom-ref" == "culvert-agent" then $path == "share/\(.name).tar.gz"
    else $file == ([.name, .version, classifier] | join("-")) + ".jar"
      or $file == "lib\(.name)-\(.version).so"
      or (.name == "netty-tcnative-boringssl-static"
        and $file == "libnetty_tcnative_\([classifier] | join("") | sub("-"; "_")).so")
    end;

def hashes: [{alg: "SHA-256", content: .sha256}];

def shipped_as($files):
  del(.hashes, .licenses[]?.license.text)
  | .evidence.occurrences = ($files | map({location: .path}))
  | if ($files | length) == 1 then .hashes = ($files[0] | hashes)
    else .components = ($files | map({type: "file", name: .path, hashes: hashes}))
    end;

def runtime:
  $java | select(. != "")
  | capture("runtime.version = (?<it>.*)").it as $version
  | "pkg:generic/openjdk@\($version | @uri)" as $purl
  | {type: "platform", "bom-ref": $purl, name: "OpenJDK", version: $version, purl: $purl,
     publisher: capture("vendor = (?<it>.*)").it,
     licenses: [{expression: "GPL-2.0-only WITH Classpath-exception-2.0"}]};

def program($called):
  {type: "application", "bom-ref": $called, group, name: $called, version, licenses};

def site_package:
  select($name == "culvert") | program("culvert-agent")
  | .externalReferences = [{type: "bom", url: "culvert-agent-\(.version).cdx.json"}];

[split("\n")[] | select(. != "") | {sha256: .[:64], path: .[66:]}] as $files
| $maven[0]
| .metadata.component as $main
| [($main | .type = "library"), runtime, ($main | site_package)] as $top
| .components = [
    ($top[], (.components[] | .type = "library")) as $component
    | [$files[] | . as $file | select($component | owns($file.path))] as $own
    | select($own != []) | $component | shipped_as($own)]
| (($files | map(.path)) - [.components[].evidence.occurrences[].location]) as $strays
| if $strays != [] then error("no component accounts for \($strays)") else . end
| [.components[]."bom-ref"] as $kept
| .metadata.component = ($main | program($name) | del(.licenses[].license.text))
| .dependencies = [
    {ref: $name, dependsOn: [$top[]."bom-ref"]},
    (.dependencies[] | select(.ref | IN($kept[])) | .dependsOn |= [.[]? | select(IN($kept[]))])]

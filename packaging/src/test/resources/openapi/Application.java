import java.util.List;
import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.api.DefaultApi;
import org.openapitools.client.model.*;

/** Uses the generated client as an application would. Its arguments: a URL, a token, an ontology. */
public class Application {
  public static void main(String[] args) throws Exception {
    ApiClient client = new ApiClient();
    client.updateBaseUri(args[0]);
    client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + args[1]));
    DefaultApi api = new DefaultApi(client);
    String ontology = args[2];

    DatasourceFromStream counts =
        new DatasourceFromStream()
            .stream("counts")
            .mode(DatasourceFromStream.ModeEnum.UPSERT)
            .propertyMapping(Map.of("item", "item"));
    ObjectTypeDefinition type =
        new ObjectTypeDefinition()
            .apiName("Stock")
            .primaryKey("item")
            .putPropertiesItem("item", new Property().type("string"))
            .putPropertiesItem("note", new Property().type("string").writeback(true))
            .addDatasourcesItem(new Datasource(counts));
    api.putObjectTypes(ontology, type, null, null);

    AutomationDefinition automation =
        new AutomationDefinition()
            .apiName("noted")
            .condition(new Condition(new ConditionObjectSet().objectType("Stock").where("item == 'nut'")))
            .addEffectsItem(new Effect(new EffectAction().set(Map.of("note", "'seen'"))));
    api.putAutomations(ontology, automation, null, null);

    for (Datasource read : api.getObjectTypesByType(ontology, "Stock").getDatasources()) {
      System.out.println(read.getDatasourceFromStream().getStream());
    }
    AutomationView read = api.getAutomationsByAutomation(ontology, "noted");
    System.out.println(read.getCondition().getConditionObjectSet().getWhere());
    System.out.println(read.getEffects().get(0).getEffectAction().getSet());
    for (Entry entry : api.getConnectivity(ontology)) {
      System.out.println(entry.getEntryOfAgent().getApiName());
    }
    System.out.println(Build.class.getMethod("getRowsRead").getReturnType().getSimpleName());
  }
}

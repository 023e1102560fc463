apiName: work-orders
importMode: SNAPSHOT
query: SELECT * FROM work_order
primaryKey: [wo_no]

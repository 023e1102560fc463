-- A morning's work: one order grows, one is dropped, one is added, and seals are issued.
UPDATE work_order SET qty_planned = 60 WHERE wo_no = 'WO-1205';
DELETE FROM work_order WHERE wo_no = 'WO-1240';
INSERT INTO work_order VALUES ('WO-1241', 'PMP-080', 15, current_date + 21, 'planned');
INSERT INTO stock_move (material_code, qty, reason) VALUES ('SEA-024', -120, 'issue');

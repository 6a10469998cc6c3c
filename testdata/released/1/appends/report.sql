SELECT n.id FROM named n, unnamed u, cleared c

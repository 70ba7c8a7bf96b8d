"""Reading what capture tools write, and writing raw-IP pcap."""

"""Numbers, times, money, codes and addresses: what is not written the way it is spoken."""

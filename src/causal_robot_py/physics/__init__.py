"""Does a pile of blocks stand? `engine.engine_for` picks statics or PyBullet to say."""

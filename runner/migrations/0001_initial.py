import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('suites', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=255)),
                ('origin', models.CharField(choices=[('executed', 'Executed'), ('imported', 'Imported')], max_length=16)),
                ('state', models.CharField(choices=[('importing', 'Importing'), ('queued', 'Queued'), ('running', 'Running'), ('paused', 'Paused'), ('cancelled', 'Cancelled'), ('refused', 'Refused'), ('done', 'Done')], max_length=16)),
                ('valid', models.BooleanField(default=True)),
                ('reasons', models.JSONField(default=list)),
                ('repeats', models.PositiveIntegerField(default=1)),
                ('fingerprint', models.CharField(blank=True, max_length=64)),
                ('source', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='suites.suiteversion')),
            ],
        ),
        migrations.CreateModel(
            name='Output',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('repeat', models.PositiveIntegerField(default=1)),
                ('status', models.CharField(choices=[('ok', 'Ok'), ('empty', 'Empty'), ('cut', 'Cut'), ('refused', 'Refused'), ('timed_out', 'Timed Out'), ('context_full', 'Context Full'), ('error', 'Error')], default='ok', max_length=16)),
                ('length', models.PositiveIntegerField()),
                ('prompt_tokens', models.PositiveIntegerField(null=True)),
                ('reasoning_tokens', models.PositiveIntegerField(null=True)),
                ('final_tokens', models.PositiveIntegerField(null=True)),
                ('tokens_estimated', models.BooleanField(default=False)),
                ('latency_ms', models.FloatField(null=True)),
                ('first_token_ms', models.FloatField(null=True)),
                ('cost', models.FloatField(null=True)),
                ('finish_reason', models.TextField(blank=True)),
                ('model_asked', models.TextField(blank=True)),
                ('model_answered', models.TextField(blank=True)),
                ('error', models.TextField(blank=True)),
                ('tool_calls', models.JSONField(default=list)),
                ('attachments', models.JSONField(default=list)),
                ('text', models.TextField(blank=True)),
                ('reasoning', models.TextField(blank=True)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outputs', to='suites.case')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='outputs', to='runner.run')),
            ],
        ),
        migrations.CreateModel(
            name='Pair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('a', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.output')),
                ('b', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.output')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('a', 'b'), name='one_row_per_pair')],
            },
        ),
        migrations.AddConstraint(
            model_name='output',
            constraint=models.UniqueConstraint(fields=('run', 'case', 'repeat'), name='one_output_per_repeat'),
        ),
    ]

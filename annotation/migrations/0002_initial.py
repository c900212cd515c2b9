import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
        ('evalsite', '0001_initial'),
        ('grading', '0001_initial'),
        ('runner', '0001_initial'),
        ('suites', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Reminder',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='evalsite.project')),
                ('days', models.PositiveSmallIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name='gold',
            name='case',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='suites.case'),
        ),
        migrations.AddField(
            model_name='gold',
            name='output',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.output'),
        ),
        migrations.AddField(
            model_name='gold',
            name='pair',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.pair'),
        ),
        migrations.AddField(
            model_name='gold',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='evalsite.project'),
        ),
        migrations.AddField(
            model_name='gold',
            name='rubric',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='suites.rubricversion'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='gold',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.gold'),
        ),
        migrations.AddField(
            model_name='item',
            name='case',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='suites.case'),
        ),
        migrations.AddField(
            model_name='item',
            name='evaluation',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='grading.evaluation'),
        ),
        migrations.AddField(
            model_name='item',
            name='lease',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.assignment'),
        ),
        migrations.AddField(
            model_name='item',
            name='output',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.output'),
        ),
        migrations.AddField(
            model_name='item',
            name='pair',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.pair'),
        ),
        migrations.AddField(
            model_name='item',
            name='sample_case',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='grading.samplecase'),
        ),
        migrations.AddField(
            model_name='intervention',
            name='item',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='interventions', to='annotation.item'),
        ),
        migrations.AddField(
            model_name='gold',
            name='item',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='annotation.item'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='item',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.item'),
        ),
        migrations.AddField(
            model_name='intervention',
            name='by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.participant'),
        ),
        migrations.AddField(
            model_name='intervention',
            name='participant',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='interventions', to='annotation.participant'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='participant',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.participant'),
        ),
        migrations.CreateModel(
            name='Session',
            fields=[
                ('queue', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='session', serialize=False, to='annotation.queue')),
                ('judge', models.TextField(blank=True)),
                ('finished_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name='queue',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='queues', to='evalsite.project'),
        ),
        migrations.AddField(
            model_name='queue',
            name='required_session',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotation.queue'),
        ),
        migrations.AddField(
            model_name='queue',
            name='rubric',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='queues', to='suites.rubricversion'),
        ),
        migrations.AddField(
            model_name='queue',
            name='sample',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='queue', to='grading.sample'),
        ),
        migrations.AddField(
            model_name='participant',
            name='queue',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='participants', to='annotation.queue'),
        ),
        migrations.AddField(
            model_name='item',
            name='queue',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.queue'),
        ),
        migrations.AddField(
            model_name='rater',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='raters', to='evalsite.project'),
        ),
        migrations.AddField(
            model_name='rater',
            name='user',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='raters', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='participant',
            name='rater',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='participations', to='annotation.rater'),
        ),
        migrations.AddField(
            model_name='rating',
            name='assignment',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='ratings', to='annotation.assignment'),
        ),
        migrations.AddField(
            model_name='rating',
            name='gold',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.gold'),
        ),
        migrations.AddField(
            model_name='rating',
            name='item',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.item'),
        ),
        migrations.AddField(
            model_name='rating',
            name='participant',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.participant'),
        ),
        migrations.AddField(
            model_name='remark',
            name='item',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='remarks', to='annotation.item'),
        ),
        migrations.AddField(
            model_name='remark',
            name='participant',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.participant'),
        ),
        migrations.CreateModel(
            name='Revelation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='suites.case')),
                ('output', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.output')),
                ('pair', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runner.pair')),
                ('rater', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.rater')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('files', models.JSONField(default=dict)),
                ('suite', models.TextField(blank=True)),
                ('options', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='evalsite.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='evalsite.project')),
            ],
        ),
        migrations.AddConstraint(
            model_name='gold',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('output', None), ('pair__isnull', False)), models.Q(('output__isnull', False), ('pair', None)), _connector='OR'), name='gold_of_output_or_pair'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['participant', 'state', 'id'], name='assignments_of_rater'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('gold__isnull', False), ('item', None)), models.Q(('gold', None), ('item__isnull', False)), _connector='OR'), name='assignment_of_item_or_gold'),
        ),
        migrations.AddField(
            model_name='session',
            name='showing',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.item'),
        ),
        migrations.AddConstraint(
            model_name='queue',
            constraint=models.UniqueConstraint(fields=('project', 'kind', 'name'), name='queue_name_in_project'),
        ),
        migrations.AddConstraint(
            model_name='queue',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('kind', 'review'), ('sample__isnull', False)), models.Q(('kind', 'session'), ('sample', None)), _connector='OR'), name='review_queue_has_sample'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['queue', 'state', 'stage', 'seen_by', 'position'], name='item_to_claim'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['queue', 'position'], name='item_in_order'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('output', None), ('pair__isnull', False)), models.Q(('output__isnull', False), ('pair', None)), _connector='OR'), name='item_of_output_or_pair'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('output', 'queue'), name='output_once_in_a_queue'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('pair', 'queue'), name='pair_once_in_a_queue'),
        ),
        migrations.AddConstraint(
            model_name='rater',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='rater_name_in_project'),
        ),
        migrations.AddConstraint(
            model_name='rater',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='one_rater_per_user'),
        ),
        migrations.AddConstraint(
            model_name='participant',
            constraint=models.UniqueConstraint(fields=('queue', 'rater'), name='rater_once_in_a_queue'),
        ),
        migrations.AddIndex(
            model_name='rating',
            index=models.Index(fields=['participant', 'id'], name='ratings_of_rater'),
        ),
        migrations.AddConstraint(
            model_name='rating',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('gold__isnull', False), ('item', None)), models.Q(('gold', None), ('item__isnull', False)), _connector='OR'), name='rating_of_item_or_gold'),
        ),
        migrations.AddConstraint(
            model_name='rating',
            constraint=models.UniqueConstraint(condition=models.Q(('status', 'counted'), models.Q(('seat', 'lead'), _negated=True)), fields=('item', 'round', 'participant'), name='one_counted_rating_per_round'),
        ),
        migrations.AddConstraint(
            model_name='revelation',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('output', None), ('pair__isnull', False)), models.Q(('output__isnull', False), ('pair', None)), _connector='OR'), name='revelation_of_output_or_pair'),
        ),
        migrations.AddConstraint(
            model_name='revelation',
            constraint=models.UniqueConstraint(fields=('output', 'rater'), name='output_revealed_once'),
        ),
        migrations.AddConstraint(
            model_name='revelation',
            constraint=models.UniqueConstraint(fields=('pair', 'rater'), name='pair_revealed_once'),
        ),
    ]
